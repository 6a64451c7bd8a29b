"""The controller's end of the link to one agent. Nothing that the agent sends is trusted."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import IO

from ..errors import CallboardError, UnreachableError
from ..plugin_api.connection import Bundle, OnOutput
from ..runtime import display
from ..runtime.cancellation import GRACE_SECONDS, Cancellation
from .bootstrap import Greeting, after_greeting, agent_message
from .bundles import encode_bundle
from .remote import frames
from .remote.messages import AgentConfig, RequestHeader
from .stream import ENDINGS, LOST, QUIET, Stream, exit_code

_LIMITS = {
    frames.STDOUT: frames.CHUNK,
    frames.STDERR: frames.CHUNK,
    frames.TERMINAL: frames.CHUNK,
    frames.DOWNLOAD: frames.CHUNK,
    frames.FAILURE: frames.CHUNK,
    frames.WANT_UPLOAD: 0,
    frames.HEARTBEAT: 0,
    frames.STALE: 0,
    frames.STARTING: 0,
    frames.HELLO: frames.CHUNK,
    frames.CREDIT: frames.AMOUNT.size,
    frames.RESULT: frames.LARGEST_RESULT,
}
_LARGEST_REQUEST = 1 << 31
_CANCEL_SECONDS = GRACE_SECONDS - 1  # the task must have time to report, before its thread is given up
_OUTPUTS = {frames.STDOUT: "stdout", frames.STDERR: "stderr"}


class NotRunError(Exception):
    """The agent is stale or gone, and has not started the call, which may therefore go to a new one."""


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, set | frozenset | range):
        return list(value)
    if isoformat := getattr(value, "isoformat", None):
        return isoformat()
    raise TypeError(f"a value of type {type(value).__name__} has no JSON form")


_encode = json.JSONEncoder(separators=(",", ":"), default=_as_json).encode


def encode_request(
    function: str,
    args: Mapping[str, object],
    payload: bytes = b"",
    *,
    warm: str | None = None,
    even_if_stale: bool = False,
    handed_over: bool = False,
) -> bytes:
    fields = RequestHeader(
        function=function, args=args, warm=warm, even_if_stale=even_if_stale, handed_over=handed_over
    )
    try:
        header = _encode(fields).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise CallboardError(f"The task's arguments cannot be sent to the host: {error}.") from None
    if len(header) + len(payload) > _LARGEST_REQUEST:
        raise CallboardError(f"The task's arguments are over the limit of {_LARGEST_REQUEST >> 30} GiB.")
    return frames.LENGTH.pack(len(header)) + header + payload


class Exchange(Stream):
    """One call in flight."""

    def __init__(self, link: Link, number: int) -> None:
        super().__init__()
        self._link = link
        self._number = number
        self.starting = False  # only a forking agent says so
        self.began = time.monotonic()
        self._owed = 0

    @property
    def is_over(self) -> bool:
        return not self._link.awaits(self._number)

    def write(self, data: bytes, kind: int = frames.INPUT) -> None:
        self._link.stream.write(frames.pack(kind, self._number, data))

    def close_input(self) -> None:
        self.write(b"", frames.INPUT_END)

    def kill(self) -> None:
        if not self.ended.is_set():
            self.write(b"", frames.CANCEL)
            self.attach(lambda kind, body: None)

    def _consumed(self, amount: int) -> None:
        self._owed += amount
        if self._owed >= frames.WINDOW // 4:
            self.write(frames.AMOUNT.pack(self._owed), frames.CREDIT)
            self._owed = 0


class Link:
    """Any number of threads may call at once. `explain` words the end of the program that carries the link.

    Unless it `has_greeted`, the greeting is the one that is expected, and calls go out without waiting for it.
    """

    def __init__(
        self,
        stream: Stream,
        greeting: Greeting,
        config: AgentConfig,
        explain: Callable[[int, str], CallboardError],
        *,
        has_greeted: bool = True,
    ) -> None:
        self.stream = stream
        self.greeting = greeting
        self.error: CallboardError | None = None  # set once the link is of no more use
        self.heard = time.monotonic()  # when the agent last sent anything
        self.round_trip: float | None = None  # the shortest that a ping took
        # Both are empty until the agent's first frame.
        self.machine = ""
        self.directory = ""
        self._says_starting = False
        self._explain = explain
        self._parser = frames.Parser(_LIMITS)
        self._lock = threading.RLock()
        self._exchanges: dict[int, Exchange] = {}
        self._last_number = 0
        self._bundles: set[str] = set()
        self._stderr = b""
        self._before_greeting = None if has_greeted else b""
        stream.attach(self._on_event)
        stream.write(agent_message(greeting, config))

    def begin(self, request: bytes, bundles: Iterable[Bundle] = ()) -> Exchange:
        with self._lock:
            if self.error:
                raise NotRunError
            parts = []
            for bundle in bundles:
                if bundle.key not in self._bundles:
                    encoded = encode_bundle(bundle, compiled=self.greeting.runs_our_bytecode)
                    parts.append(frames.pack(frames.BUNDLE, 0, encoded))
                    self._bundles.add(bundle.key)
            exchange = self._new_exchange()
            parts.append(frames.pack(frames.CALL, self._last_number, request))
            self.stream.write(b"".join(parts))
        return exchange

    @property
    def is_unused(self) -> bool:
        return not self._last_number

    def awaits(self, number: int) -> bool:
        return number in self._exchanges

    def ping(self) -> Exchange:
        with self._lock:
            exchange = self._new_exchange()
            if self.error:
                exchange.deliver(LOST, b"")
            else:
                self.stream.write(frames.pack(frames.PING, self._last_number))
        return exchange

    def answers(self, ping: Exchange, cancellation: Cancellation, seconds: float) -> bool:
        """False if the link ends, or is silent for so long. A ping may be behind another call's upload."""
        while True:
            kind, _ = ping.read(cancellation, seconds)
            if kind != QUIET:
                break
            if time.monotonic() - self.heard >= seconds:
                return False
        took = time.monotonic() - ping.began
        self.round_trip = min(took, self.round_trip or took)
        return kind == frames.RESULT

    def close(self, error: CallboardError | None = None) -> None:
        """The agent ends what it is running, cleans up and exits."""
        self._fail(error or UnreachableError("The connection was closed while the task was running."))
        self.stream.close_input()

    def _new_exchange(self) -> Exchange:
        self._last_number += 1
        exchange = self._exchanges[self._last_number] = Exchange(self, self._last_number)
        return exchange

    def _on_event(self, kind: int, body: bytes) -> None:
        if self.error:
            return
        if kind == frames.STDOUT:
            self.heard = time.monotonic()
            try:
                for frame in self._parser.feed(self._past_greeting(body)):
                    self._route(*frame)
            except frames.FrameError as error:
                self._fail(UnreachableError(f"The host sent malformed data: {error}."))
                self.stream.kill()
        elif kind in ENDINGS:
            stderr = self._stderr if kind == frames.RESULT else body
            output = stderr.decode(errors="replace").strip()
            cause = self.stream.error or self._explain(exit_code(body), output)
            self._fail(cause, heard_all=kind in (frames.RESULT, frames.STALE))
        else:
            self._stderr = (self._stderr + body)[-2000:]

    def _past_greeting(self, body: bytes) -> bytes:
        if self._before_greeting is None:
            return body
        output = self._before_greeting + body
        rest = after_greeting(output)
        self._before_greeting = output[-frames.CHUNK :] if rest is None else None
        return rest or b""

    def _route(self, kind: int, number: int, body: bytes) -> None:
        if kind == frames.HEARTBEAT:
            return
        if kind == frames.HELLO:
            self.machine, _, self.directory = body.decode(errors="replace").partition("\0")
            return
        with self._lock:
            exchange = self._exchanges.get(number)
            if kind in frames.FINAL:
                self._exchanges.pop(number, None)
        if exchange is None:
            raise frames.FrameError("it answers a call that was not made")
        if kind == frames.STARTING:
            exchange.starting = self._says_starting = True
            return
        if exchange.unread > 2 * frames.WINDOW:
            self._exchanges[number] = exchange
            raise frames.FrameError("it is over the limit of what may be sent unread")
        exchange.deliver(kind, body)

    def _fail(self, error: CallboardError, *, heard_all: bool = False) -> None:
        """`heard_all` is for a program whose output was read to its end, so that what it did not say, it did not do."""
        with self._lock:
            if self.error:
                return
            self.error = error
            exchanges, self._exchanges = self._exchanges, {}
        for exchange in exchanges.values():
            exchange.error = error
            would_have_said = self._says_starting or self._before_greeting is not None
            never_started = heard_all and would_have_said and not exchange.starting
            exchange.deliver(frames.STALE if never_started else LOST, b"")


def finish_call(
    exchange: Exchange,
    cancellation: Cancellation,
    upload: Callable[[], IO[bytes]] | None = None,
    download: IO[bytes] | None = None,
    on_output: OnOutput | None = None,
) -> object:
    """Serve a call's streams until it ends, and return its value: any JSON, whose shape the caller must check."""
    with ExitStack() as files:
        sender = None
        try:
            while True:
                kind, body = exchange.read(cancellation)
                if kind in ENDINGS:
                    break
                if kind in _OUTPUTS and on_output:
                    on_output(_OUTPUTS[kind], body)
                elif kind == frames.DOWNLOAD and download:
                    download.write(body)
                elif kind == frames.WANT_UPLOAD:
                    if upload is None:
                        raise CallboardError("The host asked for a file that the task does not send.")
                    files.close()
                    sender = _Sender(exchange, files.enter_context(upload()))
                elif kind == frames.CREDIT and sender:
                    sender.send(int.from_bytes(body))
        except BaseException:
            exchange.kill()
            exchange.ended.wait(_CANCEL_SECONDS)  # so that the next task does not meet this one's commands
            raise
    if kind != frames.RESULT:
        raise ending_error(exchange, kind, body)
    return decode_result(body)


def decode_result(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise CallboardError("The host sent a malformed result: it is not JSON, or is nested too deeply.") from None


def ending_error(stream: Stream, kind: int, body: bytes) -> Exception:
    """The error for any ending but a RESULT."""
    if kind == frames.STALE:
        return NotRunError()
    if stream.error:
        return type(stream.error)(stream.error.message, hint=stream.error.hint)
    return decode_failure(body)


def decode_failure(body: bytes) -> CallboardError:
    message, _, trace = body.decode(errors="replace").partition("\0")
    if trace:
        display.verbose(3, f"Traceback on the host:\n{trace}")
    return CallboardError(message)


class _Sender:
    def __init__(self, exchange: Exchange, file: IO[bytes]) -> None:
        self._exchange = exchange
        self._file: IO[bytes] | None = file
        self._credit = 0
        self.send(frames.WINDOW)

    def send(self, credit: int) -> None:
        self._credit = min(self._credit + credit, frames.WINDOW)
        while self._file and self._credit > 0:
            if data := self._file.read(frames.CHUNK * 4):
                self._credit -= len(data)
                self._exchange.write(data)
            else:
                self._exchange.close_input()
                self._file = None
