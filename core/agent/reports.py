"""What workers tell each other of their idle become agents. The parent passes it on."""

from __future__ import annotations

from collections.abc import Hashable

from msgspec import Struct

RequestId = tuple[int, int]  # a worker's pid, and its own number


class AgentsReport(Struct, frozen=True):
    """The ways of becoming for which a worker has agents on a machine."""

    pid: int
    machine: str
    ways: frozenset[Hashable] = frozenset()
    answers: RequestId | None = None


class EndIdleAgents(Struct, frozen=True):
    machine: str
    but_way: Hashable
    request: RequestId


AgentsMessage = AgentsReport | EndIdleAgents
