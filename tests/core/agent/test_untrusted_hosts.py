"""What a host sends may be anything. It must come to a value or to one of our errors."""

import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from callboard.core.agent.bootstrap import Greeting
from callboard.core.agent.link import Link, encode_request, finish_call
from callboard.core.agent.remote import frames
from callboard.core.agent.stream import Stream
from callboard.core.errors import CallboardError, LimitError, UnreachableError
from callboard.core.runtime.cancellation import Cancellation
from support.target import local_target, make_target, shell

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
bodies = st.binary(max_size=12) | st.sampled_from([b"", b"{}", b"[" * 50_000, b"9" * 5000, b"\xff" * 8])
frame_lists = st.lists(st.tuples(st.integers(0, 20), st.sampled_from([0, 1, 1, 1, 2]), bodies), max_size=8)


class Wire(Stream):
    def write(self, data, kind=frames.INPUT): ...
    def close_input(self): ...
    def kill(self): ...
    def _consumed(self, amount): ...


def open_call():
    wire = Wire()
    link = Link(wire, Greeting("python", False), {}, lambda rc, said: UnreachableError("ended"))
    return wire, link.begin(encode_request("a:b", {}))


@seeded
@given(frame_lists, st.integers(1, 40))
def test_frames_survive_any_cutting(sent, step):
    data = b"".join(frames.pack(kind, number, body[:100]) for kind, number, body in sent)
    parser = frames.Parser()
    received = [frame for start in range(0, len(data), step) for frame in parser.feed(data[start : start + step])]
    assert received == [(kind, number, body[:100]) for kind, number, body in sent]


@seeded
@given(frame_lists, st.binary(max_size=30))
def test_any_bytes_give_a_value_or_our_error(sent, tail):
    wire, exchange = open_call()
    wire.deliver(frames.STDOUT, b"".join(frames.pack(*frame) for frame in sent) + tail)
    wire.deliver(frames.RESULT, b"0")
    try:
        value = finish_call(exchange, Cancellation(), lambda: io.BytesIO(b"x"), io.BytesIO(), lambda *_: None)
    except CallboardError as error:
        assert error.message is not None
    except Exception as error:
        assert type(error).__name__ == "NotRunError" and any(kind == frames.STALE for kind, _, _ in sent)
    else:
        assert isinstance(value, dict | list | str | int | float | None)


def test_a_host_that_ignores_back_pressure_is_dropped():
    wire, exchange = open_call()
    for _ in range(1000):
        wire.deliver(frames.STDOUT, frames.pack(frames.STDOUT, 1, bytes(frames.CHUNK)))
    assert exchange.unread <= 2 * frames.WINDOW + 2 * frames.CHUNK
    with pytest.raises(UnreachableError, match="over the limit"):
        finish_call(exchange, Cancellation())


@pytest.mark.parametrize(
    ("sent", "error", "message"),
    [
        (b"Welcome to the machine", UnreachableError, "malformed data: it is not a frame"),
        (frames.HEADER.pack(frames.RESULT, 1, 2**32 - 1), UnreachableError, "over the limit"),
        (frames.pack(frames.RESULT, 1, b"cos\nsystem\n"), CallboardError, "not JSON"),
        (frames.pack(frames.RESULT, 77, b"{}"), UnreachableError, "call that was not made"),
    ],
    ids=["text", "oversized", "pickle", "unasked"],
)
def test_a_broken_host_harms_no_other(sent, error, message, pool, tmp_path):
    fake = tmp_path / "ssh"
    fake.write_text(
        f"#!{sys.executable} -IS\nimport os\n"
        f"os.write(1, b'callboard-agent:python {sys.hexversion} other /bin/python\\n')\n"
        f"seen = b''\nwhile b'test_probes.probes:run' not in seen: seen += os.read(0, 99999)\n"
        f"os.write(1, {sent!r})\nwhile os.read(0, 99999): pass\n"
    )
    fake.chmod(0o755)
    with pytest.raises(error, match=message):
        shell(make_target(pool, {"ansible_host": "127.0.0.1", "ansible_ssh_executable": str(fake)}), "true")
    assert shell(local_target(), "echo well") == "well"


def test_an_endless_banner_meets_a_limit(pool, tmp_path):
    fake = tmp_path / "ssh"
    fake.write_text("#!/bin/sh\nexec yes\n")
    fake.chmod(0o755)
    with pytest.raises(LimitError, match="limit of 1 MiB"):
        shell(make_target(pool, {"ansible_host": "127.0.0.1", "ansible_ssh_executable": str(fake)}), "true")
