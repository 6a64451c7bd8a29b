#!/usr/bin/env python
"""Measures the screen against its bars, on a real pseudo-terminal. Linux only; use a quiet machine.

python tests/benchmarks/screen.py [keys] [first-frame] [idle] [overhead]
"""

import itertools
import os
import random
import re
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import pexpect

sys.path[0] = str(Path(__file__).parents[1])
from support.cli import CALLBOARD, clean_environment

HOSTS, EVENTS_PER_SECOND, KEYS = 2_000, 5_000, 200
COLUMNS, ROWS = 160, 48
IDLE_SECONDS = 15
SHORTEST_RUN = 10
ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[a-zA-Z]")


class Terminal:
    def __init__(self, folder, *command):
        environment = clean_environment(folder, TERM="xterm-256color", COLORTERM="truecolor")
        self.began = time.perf_counter()
        self.child = pexpect.spawn(
            command[0], list(command[1:]), cwd=folder, env=environment, dimensions=(ROWS, COLUMNS)
        )
        self.child.delaybeforesend = None

    def read(self, seconds):
        try:
            return self.child.read_nonblocking(1 << 16, seconds)
        except pexpect.TIMEOUT:
            return b""

    def wait_for(self, words):
        seen, deadline = b"", time.perf_counter() + 60
        while words.encode() not in ESCAPES.sub(b"", seen):
            if time.perf_counter() > deadline:
                sys.exit(f"The screen never showed {words!r}.")
            seen = seen[-500:] + self.read(1)
        return time.perf_counter()

    def linger(self, seconds):
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self.read(left)

    def wait_for_exit(self):
        try:
            while True:
                self.read(1)
        except pexpect.EOF:
            seconds = time.perf_counter() - self.began
        self.child.close()
        if self.child.exitstatus:
            sys.exit(f"The run ended with status {self.child.exitstatus}.")
        return seconds

    def cpu_seconds(self):
        """Of the program and all its descendants."""
        pids, seconds = [self.child.pid], 0.0
        for pid in pids:
            for thread in Path(f"/proc/{pid}/task").iterdir():
                pids += map(int, (thread / "children").read_text().split())
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            seconds += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return seconds


def flood():
    """The child of `keys`: the real screen and journal, fed at a steady rate from another thread."""
    from callboard.core import events as e
    from callboard.core.journal import JournalWriter, ResultStore
    from callboard.tui.app import show_run
    from support.screen import ScriptedRun

    tasks = tuple(e.TaskInfo(n, f"role : Task number {n}", "command", "role") for n in range(1, 101))
    run = ScriptedRun([f"host-{n:04}" for n in range(HOSTS)], tasks)
    run.now = time.time()

    def script():
        for task in tasks:
            yield run.emit(e.TaskStarted, task)
            for host in run.hosts:
                yield run.emit(e.HostStarted, host, task.id, task.id, len(tasks))
                yield run.emit(e.Output, host, task.id, "stdout", f"working on {task.id}\n")
                yield run.end(host, task.id, "changed" if task.id % 3 else "ok", {"rc": 0, "stdout": f"done {task.id}"})

    def play():
        events, began, sent = script(), time.time(), 0
        while True:
            run.now = time.time()
            due = int((run.now - began) * EVENTS_PER_SECOND)
            sent += len(list(itertools.islice(events, due - sent)))
            time.sleep(0.005)

    def record(run):
        journal = JournalWriter(run.settings.playbooks, os.getcwd(), print)
        run.subscribe(journal)
        threading.Timer(0.5, play).start()
        return ResultStore(journal)

    show_run(run, record=record)


def keys(folder):
    terminal = Terminal(folder, sys.executable, os.path.abspath(__file__), "--flood")
    terminal.wait_for("host-0000 ›")
    terminal.linger(2)
    delays, chance, began, cpu = [], random.Random(1), time.perf_counter(), terminal.cpu_seconds()
    for number in range(1, KEYS + 1):
        pressed = time.perf_counter()
        terminal.child.send("j")
        delays.append(1000 * (terminal.wait_for(f"host-{number:04} ›") - pressed))
        terminal.linger(chance.uniform(0.05, 0.15))
    share = (terminal.cpu_seconds() - cpu) / (time.perf_counter() - began)
    terminal.child.close(force=True)
    note = f"median {statistics.median(delays):.0f} ms; {share:.0%} of a core, with the events' source"
    return "key to paint, 95th percentile", statistics.quantiles(delays, n=20)[-1], 100, "ms", note


def project(folder, hosts, tasks):
    Path(folder, "hosts").write_text(f"host-[1:{hosts}] ansible_connection=local\n")
    Path(folder, "site.yml").write_text("- hosts: all\n  gather_facts: false\n  tasks:\n" + tasks)
    return CALLBOARD, "-i", "hosts", "site.yml", "-f", "50"


PROMPT = "  - debug: {msg: first}\n  - pause: {prompt: Shall we go on}\n"


def first_frame(folder):
    times = []
    for _ in range(5):
        terminal = Terminal(folder, *project(folder, 50, PROMPT))
        times.append(terminal.wait_for("q quit") - terminal.began)
        terminal.child.close(force=True)
    return "first frame", statistics.median(times), 1, "s", "median of 5"


def idle(folder):
    terminal = Terminal(folder, *project(folder, 200, PROMPT))
    terminal.wait_for("Shall we go on")
    terminal.linger(2)
    before = terminal.cpu_seconds()
    terminal.linger(IDLE_SECONDS)
    used = terminal.cpu_seconds() - before
    terminal.child.close(force=True)
    return "idle at a prompt", 100 * used / IDLE_SECONDS, 2, "% of a core", "all processes, 200 hosts"


def overhead(folder):
    """Controller-side tasks keep every core busy, so nothing that the screen spends is hidden."""

    def seconds(rounds, *flags):
        tasks = (
            '  - set_fact: {n: "{{ (n | default(0)) + 1 }}"}\n  - debug: {msg: "{{ inventory_hostname }} {{ n }}"}\n'
        )
        return Terminal(folder, *project(folder, 500, tasks * rounds), *flags).wait_for_exit()

    rounds = 10
    while (trial := seconds(rounds, "--plain")) < SHORTEST_RUN:
        rounds = int(rounds * min(10, SHORTEST_RUN * 1.2 / trial)) + 1
    pairs = [(seconds(rounds, "--plain"), seconds(rounds, "--exit-when-done")) for _ in range(3)]
    plain, screen = (statistics.median(side) for side in zip(*pairs, strict=True))
    return "added to a run", 100 * (screen / plain - 1), 15, "%", f"{plain:.1f} s plain, {screen:.1f} s on the screen"


MEASURES = {"keys": keys, "first-frame": first_frame, "idle": idle, "overhead": overhead}


def main(names):
    if set(names) - set(MEASURES):
        sys.exit(__doc__)
    missed = False
    for name in names or MEASURES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            what, figure, bar, unit, note = MEASURES[name](folder)
        missed |= figure > bar
        print(f"{'MISSED' if figure > bar else 'met':<7}{what}: {figure:.2f} {unit} (bar {bar}; {note})", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(flood() if sys.argv[1:] == ["--flood"] else main(sys.argv[1:]))
