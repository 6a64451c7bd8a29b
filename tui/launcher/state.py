"""The launcher's model: the project, the choice, and all that follows from them."""

from __future__ import annotations

import os
from collections.abc import Callable

from ...core.errors import CallboardError
from ...core.journal import RunRecord
from ...core.settings import Settings
from ...core.settings.load import load_settings
from ..cli.arguments import parse_flags
from ..cli.presentation import Presentation
from ..history.runs import all_runs
from .choice import Choice, nearby
from .findings import Findings, Surveyor
from .project import MOST_ENTRIES, scan
from .reach import Reach, reach_of, unknown_hosts, unknown_tags

_USUAL_PLAYBOOKS = ("site.yml", "site.yaml", "playbook.yml", "playbook.yaml", "main.yml")


class Launcher:
    def __init__(self) -> None:
        self.on_news: Callable[[], None] = lambda: None  # called on any thread
        self.project = scan()
        self.configured = [nearby(path) for path in load_settings().inventory if os.path.exists(path)]
        self.choice = self._first_choice()
        self.inventory: Findings | None = None  # this and the next are None while they are being read
        self.playbook: Findings | None = None
        self.reach: Reach | None = None
        self.error = ""  # keeps a run from starting
        self.warnings: list[str] = []
        self.runs: list[RunRecord] = []
        self.run_states: dict[str, str] = {}
        self._trusted: list[list[str]] = []  # the inventory flags whose scripts may be run
        self._inventory_surveyor, self._playbook_surveyor = (Surveyor(self._tell), Surveyor(self._tell))

    def update(self) -> None:
        """After the choice has changed, or there was news."""
        choice = self.choice
        self.error, self.reach, self.warnings = "", None, []
        if not choice.playbooks:
            return
        try:
            arguments = parse_flags(choice.flags())
            Presentation.take_from(arguments)
            settings = load_settings(arguments)
        except CallboardError as error:
            self.error = error.message
            return
        if choice.has_blanks:
            self.error = "The journal keeps no such values, so fill in each ? with e."
        sources = self._sources()
        subject = "all groups" if sources in self._trusted else "groups"
        self.inventory = self._inventory_surveyor.findings(subject, [*sources, os.devnull])
        self.playbook = self._playbook_surveyor.findings("plays", [*sources, *choice.playbook_words()])
        if self.inventory and self.playbook and self.playbook.plays is not None:
            self.reach = reach_of(settings, self.inventory, self.playbook.plays)
        self.warnings = list(dict.fromkeys(self._warnings(settings)))

    def trust_inventory(self) -> None:
        self._trusted.append(self._sources())

    def read_runs(self) -> None:
        runs, self.run_states = all_runs()
        self.runs = [run for run in runs if run.start.folder == os.getcwd()]
        self._tell()

    def close(self) -> None:
        self._inventory_surveyor.stop()
        self._playbook_surveyor.stop()

    def _sources(self) -> list[str]:
        return [*self.choice.other_flags, *self.choice.inventory_flags(), "--"]

    def _tell(self) -> None:
        self.on_news()

    def _first_choice(self) -> Choice:
        """Of several inventories none is chosen, since one of them is production."""
        playbooks, inventories = self.project.playbooks, self.project.inventories
        usual = [name for name in _USUAL_PLAYBOOKS if name in playbooks]
        is_obvious = len(inventories) == 1 and not self.configured
        return Choice((usual or playbooks)[:1], list(inventories) if is_obvious else [])

    def _warnings(self, settings: Settings) -> list[str]:
        found = []
        if self.project.inventories and not self.configured and "inventory" not in settings.from_flags:
            found.append("No inventory is chosen.")
        if self.inventory:
            found += [*self.inventory.problems, *unknown_hosts(settings, self.inventory)]
        if self.playbook:
            found += self.playbook.problems
            if self.playbook.plays is not None:
                found += unknown_tags(settings, self.playbook.plays)
        if self.project.is_cut_short:
            found.append(f"The search for playbooks ended at its limit of {MOST_ENTRIES:,} files.")
        return found
