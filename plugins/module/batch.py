"""A module's one call to the host, which in a loop may share its round trip with other items'."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import IO, Any, Self

from ...core.agent.link import decode_failure, decode_result
from ...core.agent.remote.frames import LARGEST_RESULT
from ...core.errors import CallboardError
from ...core.plugin_api.action import TaskContext
from ...core.plugin_api.connection import Bundle
from ...core.runtime import rehearsal
from ...core.runtime.current import current
from .bundle import REMOTE_PACKAGE, remote_bundle
from .edits import Edit, call_in_turn
from .interpreter import will_report_interpreter

_MOST_BYTES = 1 << 20


def call_once(
    context: TaskContext,
    edits: Sequence[Edit],
    function: str,
    args: Mapping[str, Any],
    *,
    source: str | None = None,
    **options: Any,
) -> object:
    """As `call_in_turn`, for an action's last call. `source` is the controller's file that it sends."""
    if reply := context.replay.reply:
        context.replay.reply = None
        return reply()
    if current.rehearsing and "upload" not in options and not will_report_interpreter(context):
        raise _Call(context, edits, function, args, source, options)
    return call_in_turn(context, edits, function, args, **options)


class _Call(rehearsal.HeldCall):
    def __init__(
        self,
        context: TaskContext,
        edits: Sequence[Edit],
        function: str,
        request: Mapping[str, Any],
        source: str | None,
        options: dict[str, Any],
    ) -> None:
        self.context = context
        self.edits = edits
        self.function = function
        self.request = request
        self.source = source
        self.payload: bytes = options.pop("payload", b"")
        self.bundles: tuple[Bundle, ...] = options.pop("bundles")
        self.download: IO[bytes] | None = options.pop("download", None)
        self.options = options
        self.manner = function, self.bundles, context.check_mode, context.no_log, context.environment

    def joins(self, earlier: Sequence[Self]) -> bool:
        # The host may be the controller.
        if self.source and any(edit.path == self.source for call in earlier for edit in call.edits):
            return False
        return self.manner == earlier[0].manner and sum(len(call.payload) for call in earlier) < _MOST_BYTES

    @classmethod
    def send(cls, calls: Sequence[Self], on_reply: Callable[[rehearsal.Reply], None]) -> rehearsal.Reply:
        first = calls[0]
        batch = {"function": first.function, "steps": [(call.request, len(call.payload)) for call in calls]}
        last = call_in_turn(
            first.context,
            [edit for call in calls for edit in call.edits],
            f"{REMOTE_PACKAGE}.batch:run",
            {**first.request, "batch": batch},
            bundles=(*first.bundles, remote_bundle()),
            payload=b"".join(call.payload for call in calls),
            download=_Replies(len(calls) - 1, on_reply, first.download),
            **first.options,
        )
        return partial(_result_in, last)


class _Replies:
    """Takes the host's replies out of a download. Its other lines, which are lists, belong to the module."""

    def __init__(self, most: int, on_reply: Callable[[rehearsal.Reply], None], others: IO[bytes] | None) -> None:
        self._left = most
        self._on_reply = on_reply
        self._others = others
        self._unended = bytearray()

    def write(self, data: bytes) -> int:
        self._unended += data
        if b"\n" in data:
            *lines, self._unended = self._unended.split(b"\n")
            for line in lines:
                self._take(bytes(line))
        if len(self._unended) > LARGEST_RESULT:
            raise CallboardError(f"The result is over the limit of {LARGEST_RESULT >> 20} MiB.")
        return len(data)

    def _take(self, line: bytes) -> None:
        if self._others and not line.startswith(b"{"):
            self._others.write(line + b"\n")
        elif self._left:
            self._left -= 1
            self._on_reply(partial(_result_in, decode_result(line)))
        else:
            raise CallboardError("The host sent more results than the loop has items.")


def _result_in(reply: object) -> object:
    if not isinstance(reply, dict):
        return None
    if "failure" in reply:
        raise decode_failure(str(reply["failure"]).encode(errors="replace"))
    return reply.get("result")
