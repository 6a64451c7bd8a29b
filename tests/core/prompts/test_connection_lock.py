import os
import subprocess
import sys
import threading

import pytest

from callboard.core.errors import CancelledError
from callboard.core.prompts.connection_lock import ConnectionLock, open_lock_file
from callboard.core.runtime import display
from callboard.core.runtime.cancellation import Cancellation
from support.cli import wait_until

PREAMBLE = """
import os, sys, threading, time
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.prompts.connection_lock import ConnectionLock
lock = ConnectionLock(int(sys.argv[1]), lambda state, host: None)
"""
HOLDER = """
lock.acquire(lock, "h", Cancellation())
print("held", flush=True)
sys.stdin.read()
"""
CONTENDER = """
log = os.open(sys.argv[2], os.O_WRONLY | os.O_APPEND)
def contend():
    owner = object()
    for _ in range(10):
        lock.acquire(owner, "h", Cancellation())
        os.write(log, b"(")
        time.sleep(0.002)
        os.write(log, b")")
        lock.release(owner, "h")
print("ready", flush=True)
sys.stdin.read()
for _ in range(4):
    threading.Thread(target=contend).start()
"""


@pytest.fixture
def descriptor():
    descriptor = open_lock_file()
    yield descriptor
    os.close(descriptor)


def worker(script, descriptor, *args):
    command = [sys.executable, "-c", PREAMBLE + script, str(descriptor), *map(str, args)]
    process = subprocess.Popen(command, pass_fds=[descriptor], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


class Waiter(threading.Thread):
    def __init__(self, lock, host):
        super().__init__(daemon=True)
        self.lock, self.host, self.cancellation, self.outcome = lock, host, Cancellation(), None
        self.start()

    def run(self):
        try:
            self.lock.acquire(self, self.host, self.cancellation)
            self.outcome = "acquired"
        except CancelledError:
            self.outcome = "cancelled"

    def after(self, seconds=60):
        self.join(seconds)
        return self.outcome


def test_no_two_workers_or_threads_hold_it_together(descriptor, tmp_path):
    log = tmp_path / "log"
    log.touch()
    workers = [worker(CONTENDER, descriptor, log) for _ in range(3)]
    for process in workers:
        process.stdin.close()
    assert [process.wait(120) for process in workers] == [0, 0, 0]
    assert log.read_text() == "()" * 120


def test_it_is_re_entrant_for_one_connection_on_any_thread(descriptor):
    lock = ConnectionLock(descriptor, lambda state, host: None)
    first = Waiter(lock, "a")
    assert first.after() == "acquired"
    lock.acquire(first, "a", Cancellation())
    second = Waiter(lock, "b")
    lock.release(first, "a")
    assert second.after(0.2) is None
    lock.release(first, "a")
    assert second.after() == "acquired"


def test_a_killed_holder_frees_it(descriptor):
    with worker(HOLDER, descriptor) as holder:
        waiter = Waiter(ConnectionLock(descriptor, lambda state, host: None), "a")
        assert waiter.after(0.2) is None
        holder.kill()
    assert waiter.after() == "acquired"


def test_waiting_can_be_cancelled_behind_a_process_and_behind_a_thread(descriptor):
    reports = []
    lock = ConnectionLock(descriptor, lambda *report: reports.append(report))
    with worker(HOLDER, descriptor):
        waiters = [Waiter(lock, host) for host in "abc"]
        wait_until(lambda: len(reports) == 3)
        for waiter in (waiters[1], waiters[0]):
            waiter.cancellation.cancel("timed out")
            assert waiter.after() == "cancelled"
    assert waiters[2].after() == "acquired"


def test_each_change_is_reported_and_logged_with_the_pid(descriptor, monkeypatch):
    reports, logs = [], []
    monkeypatch.setattr(display, "sink", logs.append)
    monkeypatch.setattr(display, "verbosity", 4)
    lock = ConnectionLock(descriptor, lambda *report: reports.append(report))
    lock.acquire(lock, "web", Cancellation())
    lock.release(lock, "web")
    states = ["waiting", "acquired", "released"]
    assert reports == [(state, "web") for state in states]
    assert [log.text for log in logs] == [f"<web> connection lock {state}: pid {os.getpid()}" for state in states]
