"""The end of each task's live output, within a fixed budget."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from .records import JobRecord

TAIL_SIZE = 64 * 1024  # characters for one task on one host
TOTAL_SIZE = 16 * 1024 * 1024  # for all of them; the longest untouched go first
_COST_OF_A_TAIL = 400  # so that very many tiny ones count too


class Tail(Struct):
    """Pieces of stdout and stderr, in the order in which they came."""

    pieces: list[tuple[str, str]] = []
    size: int = 0
    dropped: int = 0

    def add(self, stream: str, text: str) -> None:
        pieces = self.pieces
        self.size += len(text)
        if pieces and pieces[-1][0] == stream:
            text = pieces.pop()[1] + text
        pieces.append((stream, text))
        while (excess := self.size - TAIL_SIZE) > 0:
            stream, text = pieces[0]
            cut = min(excess, len(text))
            if cut < len(text):
                pieces[0] = (stream, text[cut:])
            else:
                del pieces[0]
            self.size -= cut
            self.dropped += cut

    def ending(self, length: int) -> str:
        """The last of what the stream that spoke last has said."""
        return next((text[-length:] for _, text in reversed(self.pieces) if not text.isspace()), "")


class Tails:
    def __init__(self) -> None:
        self._tails: dict[JobRecord, Tail] = {}
        self.size = 0

    def get(self, job: JobRecord) -> Tail | None:
        return self._tails.get(job)

    def items(self) -> Iterable[tuple[JobRecord, Tail]]:
        return self._tails.items()

    def extend(self, job: JobRecord, more: Tail) -> Tail:
        tail = self.forget(job) or Tail()
        tail.dropped += more.dropped
        for stream, text in more.pieces:
            tail.add(stream, text)
        self._tails[job] = tail
        self.size += tail.size + _COST_OF_A_TAIL
        while self.size > TOTAL_SIZE:
            self.forget(next(iter(self._tails)))
        return tail

    def forget(self, job: JobRecord) -> Tail | None:
        if tail := self._tails.pop(job, None):
            self.size -= tail.size + _COST_OF_A_TAIL
        return tail
