#!/usr/bin/env python
"""Measures the screen against its bars, on a real pseudo-terminal. Linux only; use a quiet machine.

python tests/benchmarks/screen.py [keys] [keys-in-a-run] [attach] [first-frame] [idle] [overhead]
"""

import os
import random
import re
import signal
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import pexpect

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.cli import CALLBOARD, clean_environment

HOSTS, EVENTS_PER_SECOND, KEYS = 2_000, 5_000, 200
COLUMNS, ROWS = 160, 48
IDLE_SECONDS = 15
SHORTEST_RUN = 10
PROMPT = "  - debug: {msg: first}\n  - pause: {prompt: Shall we go on}\n"
COUNTING = '  - set_fact: {n: "{{ (n | default(0)) + 1 }}"}\n  - debug: {msg: "{{ inventory_hostname }} {{ n }}"}\n'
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

    def wait_for(self, pattern):
        seen, deadline = b"", time.perf_counter() + 60
        while not (match := re.search(pattern, ESCAPES.sub(b"", seen).decode(errors="replace"))):
            if time.perf_counter() > deadline:
                sys.exit(f"The screen never showed {pattern!r}.")
            seen = seen[-500:] + self.read(1)
        return match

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

    def detach(self):
        self.child.send("q")
        self.wait_for("d detach")
        self.child.send("d")
        self.child.expect(pexpect.EOF)
        self.child.close()

    def stop(self):
        """Closing the terminal would only pause the run."""
        self.child.kill(signal.SIGTERM)
        self.child.expect(pexpect.EOF)
        self.child.close()

    def own_cpu_seconds(self):
        """Of the first process. Unlike the wall clock, it is little moved by other work on the machine."""
        threads = Path(f"/proc/{self.child.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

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
    """The child of `keys`: the real screen, server and journal, fed at a steady rate."""
    from callboard.core import events as e
    from callboard.core.journal import JournalWriter
    from callboard.tui.attach.server import RunServer
    from callboard.tui.cli.watch import start_and_watch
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
            for _ in range(int((time.time() - began) * EVENTS_PER_SECOND) - sent):
                run.now, sent = time.time(), sent + 1
                next(events)
            time.sleep(0.005)

    def record(run):
        journal = JournalWriter(run.settings.playbooks, os.getcwd(), print)
        run.subscribe(journal)
        threading.Timer(0.5, play).start()
        return journal

    def serve(first_screen, listener):
        server = RunServer(run, record, listener=listener, terminate=lambda: os._exit(0), unattended_limit=0)
        server.start(first_screen)
        server.serve()

    start_and_watch(run.settings, serve, exit_when_done=False)


def keys(folder):
    return "key to paint at 5,000 events a second", *time_keys(
        Terminal(folder, sys.executable, os.path.abspath(__file__), "--flood")
    )


def keys_in_a_run(folder):
    """The executor goes as fast as it can."""
    return "key to paint in a run", *time_keys(Terminal(folder, *project(folder, HOSTS, COUNTING * 200)))


def attach(folder):
    """From the command to a board with the hosts on it."""
    terminal = Terminal(folder, *project(folder, HOSTS, COUNTING * 200))
    terminal.wait_for(r"task \d")
    times = []
    for _ in range(5):
        terminal.detach()
        time.sleep(6)
        terminal = Terminal(folder, CALLBOARD, "attach")
        task = terminal.wait_for(r"(?s)task (\d+)/.*host-\d")[1]
        times.append(time.perf_counter() - terminal.began)
    terminal.stop()
    note = f"median of 5; the slowest {max(times):.2f} s; the last at task {task}"
    return "attaching to a run", statistics.median(times), 2, "s", note


def time_keys(terminal):
    terminal.wait_for(r"task \d")
    terminal.child.send("j" * 10)
    terminal.linger(2)
    terminal.child.send("j")
    selected = terminal.wait_for(r"(host-\d+) ›")[1]
    delays, costs, chance = [], [], random.Random(1)
    for _ in range(KEYS):
        used, pressed = terminal.own_cpu_seconds(), time.perf_counter()
        terminal.child.send("j")
        selected = terminal.wait_for(rf"((?!{selected})host-\d+) ›")[1]  # the detail's title, with another host
        delays.append(1000 * (time.perf_counter() - pressed))
        costs.append(1000 * (terminal.own_cpu_seconds() - used))
        terminal.linger(chance.uniform(0.05, 0.15))
    terminal.stop()
    note = f"median {statistics.median(delays):.0f} ms; in CPU time, {statistics.quantiles(costs, n=20)[-1]:.0f} ms"
    return statistics.quantiles(delays, n=20)[-1], 50, "ms at the 95th percentile", note


def project(folder, hosts, tasks):
    Path(folder, "hosts").write_text(f"host-[1:{hosts}] ansible_connection=local\n")
    Path(folder, "site.yml").write_text("- hosts: all\n  gather_facts: false\n  tasks:\n" + tasks)
    return CALLBOARD, "-i", "hosts", "site.yml", "-f", "50"


def first_frame(folder):
    times, costs = [], []
    for _ in range(5):
        terminal = Terminal(folder, *project(folder, 50, PROMPT))
        terminal.wait_for("workers")  # a tab of the board
        times.append(time.perf_counter() - terminal.began)
        costs.append(terminal.own_cpu_seconds())
        terminal.stop()
    return (
        "first frame",
        statistics.median(times),
        1,
        "s",
        f"median of 5; in CPU time, {statistics.median(costs):.2f} s",
    )


def idle(folder):
    terminal = Terminal(folder, *project(folder, 200, PROMPT))
    terminal.wait_for("Shall we go on")
    terminal.linger(2)
    before = terminal.cpu_seconds()
    terminal.linger(IDLE_SECONDS)
    used = terminal.cpu_seconds() - before
    terminal.stop()
    return "idle at a prompt", 100 * used / IDLE_SECONDS, 2, "% of a core", "all processes, 200 hosts"


def overhead(folder):
    """Controller-side tasks keep every core busy, so nothing that the screen spends is hidden."""

    def seconds(rounds, *flags):
        return Terminal(folder, *project(folder, 500, COUNTING * rounds), *flags).wait_for_exit()

    rounds = 10
    while (trial := seconds(rounds, "--plain")) < SHORTEST_RUN:
        rounds = int(rounds * min(10, SHORTEST_RUN * 1.2 / trial)) + 1
    pairs = [(seconds(rounds, "--plain"), seconds(rounds, "--exit-when-done")) for _ in range(3)]
    plain, screen = (statistics.median(side) for side in zip(*pairs, strict=True))
    return "added to a run", 100 * (screen / plain - 1), 15, "%", f"{plain:.1f} s plain, {screen:.1f} s on the screen"


MEASURES = {
    "keys": keys,
    "keys-in-a-run": keys_in_a_run,
    "attach": attach,
    "first-frame": first_frame,
    "idle": idle,
    "overhead": overhead,
}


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
