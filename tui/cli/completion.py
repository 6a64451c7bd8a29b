"""Answers the shell's completion. Like the launcher, it runs none of the project's programs."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from argcomplete import autocomplete
from argcomplete.completers import FilesCompleter

if TYPE_CHECKING:
    from ..launcher.findings import Findings
    from ..launcher.survey import Subject

MakeParser = Callable[[], ArgumentParser]


def complete(play_parser: MakeParser, subcommands: Mapping[str, MakeParser]) -> None:
    """It exits."""
    words = os.environ.get("COMP_LINE", "").split(" ")[1:-1]
    files = FilesCompleter(("yml", "yaml"))
    completers: dict[str, Callable[..., list[str]]] = {
        "playbooks": lambda **typed: [*([] if words else subcommands), *files(**typed)],
        "run": _run_ids,
        "runs": _run_ids,
        "limit": _hosts,
        "pattern": _hosts,
        "tags": _tags,
        "skip_tags": _tags,
    }
    if words and words[0] in subcommands:
        parser = subcommands[words[0]]()
        os.environ["_ARGCOMPLETE"] = str(int(os.environ["_ARGCOMPLETE"]) + 1)  # where the arguments begin
    else:
        parser = play_parser()
    for action in parser._actions:
        if action.dest in completers:
            action.completer = completers[action.dest]  # type: ignore[attr-defined]
        if action.dest == "playbooks":
            action.help = "a playbook"  # argcomplete leaves out what the help hides
    autocomplete(parser, always_complete_options=False)


def _run_ids(**typed: Any) -> list[str]:
    from ...core.journal import list_runs

    return [run.id for run in list_runs()]


def _hosts(prefix: str, parsed_args: Namespace, **typed: Any) -> list[str]:
    groups = _survey("groups", parsed_args).groups or {"all": []}
    return _after_separator(prefix, [*groups, *groups["all"]], ",:!&")


def _tags(prefix: str, parsed_args: Namespace, **typed: Any) -> list[str]:
    from ..launcher.reach import tag_counts

    return _after_separator(prefix, tag_counts(_survey("plays", parsed_args).plays or []), ",")


def _survey(subject: Subject, parsed: Namespace) -> Findings:
    from ..launcher.survey import survey

    wanted = ("playbooks", "inventory", "extra_vars", "module_path")
    return survey(subject, {name: value for name, value in vars(parsed).items() if name in wanted and value})


def _after_separator(prefix: str, names: Iterable[str], separators: str) -> list[str]:
    before = re.sub(f"[^{separators}]*$", "", prefix)
    return [before + name for name in names]
