"""What has happened to each host over the whole run."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from ...events import HostRecap
from ...plugin_api.action import SetStats
from ...values.merge import combine


class Tally:
    def __init__(self) -> None:
        self.failed: set[str] = set()
        self.unreachable: set[str] = set()
        self.custom: dict[str, dict[str, Any]] = {}
        self.pending_handlers: defaultdict[str, list[str]] = defaultdict(list)
        self.declined: defaultdict[str, list[str]] = defaultdict(list)
        self.vaulted = False  # a custom statistic, or a name in those two, may hold a vault value
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(self, host: str, field: str) -> None:
        self._counts[host][field] += 1

    def is_out(self, host: str) -> bool:
        return host in self.failed or host in self.unreachable

    def losses(self) -> int:
        """A host that has failed and is unreachable too counts twice."""
        return len(self.failed) + len(self.unreachable)

    def set_stats(self, host: str, change: SetStats) -> None:
        stats = self.custom.setdefault(host if change.per_host else "_run", {})
        for name, value in change.data.items():
            old = stats.get(name)
            if not change.aggregate or name not in stats:
                stats[name] = value
            elif isinstance(old, dict) and isinstance(value, dict):
                stats[name] = combine(old, value, True)
            elif any(isinstance(old, kind) and isinstance(value, kind) for kind in (int, float, str, list)):
                stats[name] = old + value

    def recap(self) -> dict[str, HostRecap]:
        return {host: HostRecap(**self._counts[host]) for host in sorted(self._counts)}
