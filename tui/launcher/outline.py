"""What a run would be about: its inventory's groups, and its plays' hosts and tags."""

from __future__ import annotations

from collections import Counter
from functools import partial

from ...core.errors import CallboardError
from ...core.loader import DataLoader
from ...core.playbook.play import Play
from ...core.playbook.selection import tags_of
from ...core.settings import Settings
from ...core.variables.manager import VariableManager
from ...core.variables.workspace import open_workspace, read_playbooks
from ...core.vault import Vault
from .findings import PlayOutline, TaskCount


def read_groups(settings: Settings) -> dict[str, list[str]]:
    return _open(settings).inventory.groups()


def read_plays(settings: Settings) -> list[PlayOutline]:
    variables = _open(settings)
    return [_outline(each.play, variables) for playbook in read_playbooks(variables) for each in playbook.plays]


def _open(settings: Settings) -> VariableManager:
    vault = Vault(settings)
    vault.read_password_files()
    return open_workspace(settings, DataLoader(settings, vault))


def _outline(play: Play, variables: VariableManager) -> PlayOutline:
    variables.enter(play.basedir)
    templar_for = partial(variables.templar, play)
    try:
        patterns = [str(pattern) for pattern in play.patterns(templar_for(play.scope))]
    except CallboardError:
        patterns = None
    tasks: Counter[frozenset[str]] = Counter()
    includes: Counter[frozenset[str]] = Counter()
    for task in play.body(force_handlers=False).main_line():
        if not task.implicit:
            tags = frozenset(tags_of(task.scope, templar_for))
            tasks[tags] += 1
            includes[tags] += task.kind.startswith("include")
    return PlayOutline(patterns, [TaskCount(tags, count, includes[tags]) for tags, count in tasks.items()])
