"""How a run's text ends: its error, the PLAY RECAP, the handlers that never ran and the changes that were declined."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.events import HostRecap, RunFinished
from ...core.settings import Settings
from .printer import Part, Printer, banner
from .results import to_json

_COUNTS = {
    "ok": "ok",
    "changed": "changed",
    "unreachable": "unreachable",
    "failed": "error",
    "skipped": "skip",
    "rescued": "ok",
    "ignored": "warn",
}
_HOST_COLUMNS = 26
_NAMED_HOSTS = 10
_WHOLE_RUN = "_run"


def show_ending(printer: Printer, settings: Settings, end: RunFinished) -> None:
    if end.error or end.interrupted:
        printer.show(f"[ERROR]: {end.error or 'User interrupted execution'}", "error", stderr=True)
    if end.recap is not None:
        show_recap(printer, end.recap)
    if end.custom_stats and settings.show_custom_stats:
        printer.show(_custom_stats(end.custom_stats, printer.width))
    for handler, hosts in end.pending_handlers.items():
        warning = f"[WARNING]: The handler '{handler}' was notified and did not run on {some_hosts(hosts)}."
        printer.show(warning, "warn", stderr=True)
    for task, hosts in end.declined.items():
        printer.show(f"[WARNING]: The change '{task}' was declined on {some_hosts(hosts)}.", "warn", stderr=True)


def show_recap(printer: Printer, recap: dict[str, HostRecap], *, stderr: bool = False) -> None:
    printer.show(banner("PLAY RECAP", printer.width), stderr=stderr)
    for host in sorted(recap):
        printer.show_parts(_row(host, recap[host]), stderr=stderr)
    printer.show("", stderr=stderr)


def some_hosts(hosts: Sequence[str]) -> str:
    more = f" and {len(hosts) - _NAMED_HOSTS} more" if len(hosts) > _NAMED_HOSTS else ""
    return ", ".join(hosts[:_NAMED_HOSTS]) + more


def _row(host: str, recap: HostRecap) -> list[Part]:
    padding = " " * (_HOST_COLUMNS - len(host))
    parts = [(host, _host_role(recap)), (f"{padding} :", "")]
    for name, role in _COUNTS.items():
        count = getattr(recap, name)
        parts += [(" ", ""), (f"{name}={count:<4}", role if count else "")]
    return parts


def _host_role(recap: HostRecap) -> str:
    if recap.failed or recap.unreachable:
        return "error"
    return "changed" if recap.changed else "ok"


def _custom_stats(stats: dict[str, Any], width: int) -> str:
    """Scripts read these lines, so the odd spacing of Ansible's JSON is kept: an indent with no line breaks."""
    text = banner("CUSTOM STATS:", width) + "\n"
    for owner in sorted(stats, key=lambda owner: (owner == _WHOLE_RUN, owner)):
        label = "\n\tRUN" if owner == _WHOLE_RUN else f"\t{owner}"
        values = "".join(to_json(stats[owner], indent=1).split("\n"))
        text += f"{label}: {values}\n"
    return text
