import socket
import threading

import msgspec

from callboard.core import events as e
from callboard.core.commands import SetPaused
from callboard.core.journal.format import encode_line
from callboard.tui.attach import protocol, viewer
from callboard.tui.attach.server import RunServer
from support.cli import wait_until


def serve(run):
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    ours.sendall(encode_line(protocol.Hello(protocol.VERSION, watching=True)))
    server = RunServer(run, lambda run: None, listener=None, terminate=lambda: None, unattended_limit=0)
    server.start(theirs)
    return server, ours


def test_a_screen_that_falls_behind_gets_the_whole_board_in_place_of_the_news(run, monkeypatch):
    monkeypatch.setattr(viewer, "MOST_UNSENT_BYTES", 100_000)
    server, screen = serve(run)
    run.begin(1)
    for _ in range(200):
        run.emit(e.Output, "db-01", 1, "stdout", "x" * 50_000)
        server.publish()
    run.end("db-01", 1, "failed")
    threading.Thread(target=server.serve, daemon=True).start()
    received = 0
    for line in screen.makefile("rb"):
        received += len(line)
        message = msgspec.json.decode(line, type=protocol.ToScreen)
        if isinstance(message, protocol.WholeBoard) and message.snapshot.failures:
            break
    assert message.snapshot.failures == [("db-01", 0)]
    assert received < 2_000_000
    run.emit(e.RunFinished, 2)
    server.end_soon()


def test_a_line_that_is_not_ours_counts_as_a_lost_screen(run):
    _, screen = serve(run)
    screen.sendall(b'{"type": "Order", "command": {"type": "Explode"}}\n')
    wait_until(lambda: run.sent == [SetPaused(True)], "the pause")
