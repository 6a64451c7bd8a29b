"""The command palette: the keys that apply now, in the order of the help."""

from __future__ import annotations

from textual.command import DiscoveryHit, Hits
from textual.system_commands import SystemCommandsProvider

from ..model.monitor import Monitor
from .keys import Key


class BoardCommands(SystemCommandsProvider):
    """Textual's own lists them by the alphabet."""

    async def discover(self) -> Hits:
        for name, help_text, callback, _ in self.app.get_system_commands(self.screen):
            yield DiscoveryHit(name, callback, help=help_text)


def applies(group: str, key: Key, monitor: Monitor) -> bool:
    board = monitor.board
    if group == "Move" or key.action == "app.command_palette":
        return False
    if key.action == "steer('apply')" and not board.is_dry_run:
        return False
    if group == "Act on hosts":
        return monitor.is_live
    if group == "At the end":
        return board.ended and (monitor.is_live or key.action == "summary")
    if group == "A held host":
        return key.action.endswith(("edit_task')", "edit_culprit')")) or (monitor.steerable and bool(board.held_hosts))
    return group != "Steer" or monitor.steerable
