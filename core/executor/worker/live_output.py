"""Live output on its way out of a worker: sent at a steady rate, with the middle of a flood left out."""

from __future__ import annotations

import codecs
import threading
import time
from collections.abc import Callable

from ..protocol.to_parent import DisplaySend, OutputPiece

INTERVAL = 0.05
LARGEST_BATCH = 64 * 1024  # bytes of one stream in one interval. The task's result is not affected.


class _Stream:
    def __init__(self) -> None:
        self.pending = bytearray()
        self.left_out = 0
        self.vaulted = False
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def take(self, final: bool) -> str:
        note = ""
        if self.left_out:
            # Resume at a line's start, so that the tail of a secret is never shown without its head.
            cut = self.pending.find(b"\n") + 1 or len(self.pending)
            del self.pending[:cut]
            note = f"\n[{self.left_out + cut:,} bytes of live output not shown]\n"
            self.left_out = 0
            self.decoder.reset()
        text = self.decoder.decode(bytes(self.pending), final)
        self.pending.clear()
        return note + text


class LiveOutput:
    def __init__(self, send: Callable[[DisplaySend], None]) -> None:
        self._send = send
        self._streams: dict[int, dict[str, _Stream]] = {}
        self._lock = threading.Lock()
        self._ticking = False

    def write(self, job: int, name: str, data: bytes, *, vaulted: bool = False) -> None:
        with self._lock:
            streams = self._streams.setdefault(job, {})
            if name not in streams:
                streams[name] = _Stream()
            stream = streams[name]
            stream.pending += data
            stream.vaulted |= vaulted
            excess = len(stream.pending) - LARGEST_BATCH
            if excess > 0:
                del stream.pending[:excess]
                stream.left_out += excess
            if not self._ticking:
                self._ticking = True
                threading.Thread(target=self._tick, name="live output", daemon=True).start()

    def finish(self, job: int) -> None:
        if job in self._streams:
            with self._lock:
                self._flush(job, self._streams.pop(job, {}), final=True)

    def _tick(self) -> None:
        while True:
            time.sleep(INTERVAL)
            with self._lock:
                sent = [self._flush(job, streams, final=False) for job, streams in self._streams.items()]
                if not any(sent):
                    self._ticking = False
                    return

    def _flush(self, job: int, streams: dict[str, _Stream], *, final: bool) -> bool:
        texts = {name: text for name, stream in streams.items() if (text := stream.take(final))}
        for name, text in texts.items():
            self._send(DisplaySend(OutputPiece(job, name, text, streams[name].vaulted)))
        return bool(texts)
