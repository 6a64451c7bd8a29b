"""Run the installed command as a user would, in a scratch directory with its own HOME."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

CALLBOARD = str(Path(sys.executable).with_name("callboard"))


def clean_environment(home, **extra):
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LC_ALL": "C.UTF-8",
        "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
        **extra,
    }


def reset_signals():
    """For a child process. It would inherit what nohup, or a shell's `&`, has made the tests ignore."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def run_callboard(*args, cwd, env, timeout=180, enter=()):
    return subprocess.run(
        [*enter, CALLBOARD, *map(str, args)],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
    )


def recap(output):
    """The PLAY RECAP, as host to counts."""
    rows = re.findall(r"^(\S+)\s+: (ok=.*)$", output.partition("PLAY RECAP")[2], re.MULTILINE)
    return {host: {key: int(n) for key, n in re.findall(r"(\w+)=(\d+)", counts)} for host, counts in rows}


def wait_until(condition, what="the condition", seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Project:
    """A directory of playbook files. It starts with an inventory `hosts` of the local hosts a, b and c."""

    def __init__(self, root):
        self.path = root / "project"
        self.home = root / "home"
        self.home.mkdir()
        self.sockets = self.home / ".local/state/callboard/sockets"
        self.env = clean_environment(self.home)
        self.enter = []  # a command that puts the controller in a test machine's namespaces
        self.write("hosts", "a\nb\nc\n[all:vars]\nansible_connection=local\n")

    def write(self, name, text, mode=None):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        if mode is not None:
            path.chmod(mode)
        return path

    def run(self, *args, **env):
        return run_callboard(*args, cwd=self.path, env=self.env | env, enter=self.enter)

    def play(self, playbook, *args, **env):
        self.write("site.yml", playbook)
        return self.run("-i", "hosts", "site.yml", *args, **env)

    def events(self, playbook, *args, **env):
        return [json.loads(line) for line in self.play(playbook, "--json", *args, **env).stdout.splitlines()]

    def processes(self):
        """The pids of all that was started with this project's HOME, and still runs."""
        found = []
        for directory in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"HOME={self.home}".encode() in (directory / "environ").read_bytes().split(b"\0"):
                    found.append(int(directory.name))
        return found

    def stop_runs(self):
        """One whose terminal a test has closed would stay paused."""
        if self.sockets.exists() and any(self.sockets.iterdir()):
            for pid in self.processes():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)

    def start(self, *args, **options):
        """Start a run and return its process, with stdout and stderr on one pipe."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        options.setdefault("preexec_fn", reset_signals)
        return subprocess.Popen([CALLBOARD, *map(str, args)], cwd=self.path, env=self.env, text=True, **options)
