"""How a run's text ends: its error, the PLAY RECAP, and the handlers that never ran."""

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


def show_recap(printer: Printer, recap: dict[str, HostRecap], *, stderr: bool = False) -> None:
    printer.show(banner("PLAY RECAP", printer.width), stderr=stderr)
    for host in sorted(recap):
        printer.show_parts(_row(host, recap[host]), stderr=stderr)
    printer.show("", stderr=stderr)


def some_hosts(hosts: Sequence[str]) -> str:
    more = f" and {len(hosts) - _NAMED_HOSTS} more" if len(hosts) > _NAMED_HOSTS else ""
    return ", ".join(hosts[:_NAMED_HOSTS]) + more


def _row(host: str, recap: HostRecap) -> list[Part]:
    role = "error" if recap.failed or recap.unreachable else "changed" if recap.changed else "ok"
    parts = [(host, role), (f"{' ' * (_HOST_COLUMNS - len(host))} :", "")]
    for name, role in _COUNTS.items():
        count = getattr(recap, name)
        parts += [(" ", ""), (f"{name}={count:<4}", role if count else "")]
    return parts


def _custom_stats(stats: dict[str, Any], width: int) -> str:
    def flat(value: Any) -> str:
        return to_json(value, 1).replace("\n", "")

    lines = [banner("CUSTOM STATS:", width)]
    lines += [f"\t{host}: {flat(stats[host])}" for host in sorted(stats) if host != _WHOLE_RUN]
    if _WHOLE_RUN in stats:
        lines += ["", f"\tRUN: {flat(stats[_WHOLE_RUN])}"]
    return "\n".join([*lines, ""])
