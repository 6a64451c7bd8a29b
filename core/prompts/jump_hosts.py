"""Which logins may go through a jump host now. Pure: no threads, no I/O.

sshd 9.8 and later ban an address that leaves a few logins unfinished, whichever side ends them. So one login leads,
and meets the jump host's questions alone. The others wait for it here, where they cost nothing.
"""

from __future__ import annotations

from collections.abc import Collection

from ..questions import Passage
from .messages import Approach, PromptReply, Refusal, Ticket

Replies = list[tuple[Ticket, PromptReply]]


class _Line:
    def __init__(self) -> None:
        self.hosts: dict[Ticket, str] = {}  # the first leads
        self.declined: Refusal | None = None  # a question of the leader's

    @property
    def leader(self) -> str:
        return next(iter(self.hosts.values()))


class JumpHosts:
    """A reply of True lets a login lead, and one of False lets it go freely."""

    def __init__(self) -> None:
        self._lines: dict[str, _Line] = {}
        self._clear: set[str] = set()

    def tickets(self) -> list[Ticket]:
        return [ticket for line in self._lines.values() for ticket in line.hosts]

    def behind(self, leaders: Collection[str]) -> list[str]:
        return [host for line in self._lines.values() if line.leader in leaders for host in line.hosts.values()]

    def approach(self, ticket: Ticket, message: Approach) -> Replies:
        if message.jump_host in self._clear:
            return [(ticket, False)]
        line = self._lines.setdefault(message.jump_host, _Line())
        line.hosts[ticket] = message.host
        return [(ticket, True)] if len(line.hosts) == 1 else []

    def note_declined(self, host: str, refusal: Refusal) -> None:
        for line in self._lines.values():
            if line.leader == host:
                line.declined = refusal

    def leave(self, ticket: Ticket, passage: Passage) -> Replies:
        jump_host = next((name for name, line in self._lines.items() if ticket in line.hosts), None)
        if jump_host is None:
            return []
        line = self._lines[jump_host]
        was_leading = ticket == next(iter(line.hosts))
        del line.hosts[ticket]
        if not was_leading:
            return []
        if passage is Passage.WITH_CODE and line.hosts:
            line.declined = None
            return [(next(iter(line.hosts)), True)]
        del self._lines[jump_host]
        if passage is Passage.CLEAR:
            self._clear.add(jump_host)
        # The dialog listed them all. After any other failure they try together, so as not to time out in turn.
        refusal = line.declined if passage is Passage.FAILED else None
        return [(waiting, refusal or False) for waiting in line.hosts]
