"""What is chosen in the launcher, and the command line that it makes."""

from __future__ import annotations

import os

from msgspec import Struct

from ...core.events import RunStarted
from ...core.inventory.patterns import split_pattern
from ...core.settings import DEFAULT_INVENTORY
from ..cli.arguments import flags_for

BLANK = "?"  # in the place of a value that a journal does not keep


class Choice(Struct):
    playbooks: list[str] = []
    inventories: list[str] = []  # with none, those of ansible.cfg
    limit: list[str] = []
    tags: list[str] = []
    skip_tags: list[str] = []
    other_flags: list[str] = []

    @classmethod
    def of_run(cls, start: RunStarted) -> Choice:
        options = {name: BLANK if value is None else value for name, value in start.options.items()}
        options |= {"start_at_task": start.start_at_task, "confirm": start.confirm, "step": start.step}
        options["extra_vars"] = [name if name.startswith("@") else f"{name}={BLANK}" for name in start.extra_vars]
        inventories = [path for path in start.inventory if path != DEFAULT_INVENTORY or os.path.exists(path)]
        return cls(
            playbooks=list(start.playbooks),
            inventories=[nearby(path) for path in inventories],
            limit=[start.limit] if start.limit.startswith("@") else split_pattern(start.limit),
            tags=list(start.tags),
            skip_tags=list(start.skip_tags),
            other_flags=flags_for(options),
        )

    @property
    def has_blanks(self) -> bool:
        return any(word == BLANK or word.endswith(f"={BLANK}") for word in self.other_flags)

    def inventory_flags(self) -> list[str]:
        return flags_for({"inventory": self.inventories})

    def playbook_words(self) -> list[str]:
        return [f"./{name}" if name.startswith("-") else name for name in self.playbooks]

    def flags(self) -> list[str]:
        # The comma keeps a name's colon or space from splitting it.
        limit = ",".join(self.limit) + ("," if len(self.limit) == 1 and len(split_pattern(self.limit)) > 1 else "")
        chosen = {"limit": limit, "tags": ",".join(self.tags), "skip_tags": ",".join(self.skip_tags)}
        return [*self.inventory_flags(), *self.playbook_words(), *flags_for(chosen), *self.other_flags]


def nearby(path: str) -> str:
    """As the launcher lists it."""
    name = path.removeprefix(os.path.join(os.getcwd(), ""))
    return os.path.join(name, "") if os.path.isdir(path) else name


def toggle(names: list[str], name: str) -> None:
    if name in names:
        names.remove(name)
    else:
        names.append(name)
