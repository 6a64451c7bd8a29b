import os
import subprocess
import sys

import pytest

from callboard.core.agent.remote.terminal import with_terminal

REPORT = 'echo "$1" >/dev/tty; echo $$; grep SigIgn /proc/self/status; ls /proc/self/fd'


@pytest.mark.parametrize("platform", ["linux", "freebsd14"])
def test_the_program_gets_the_terminal_and_nothing_else(platform, monkeypatch):
    program = ["sh", "-c", REPORT, "sh", "it's $here"]
    master, slave = os.openpty()
    with open(master, "rb", buffering=0) as screen, open(slave, "rb", buffering=0):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            argv, inherited = with_terminal(program, slave)
        process = subprocess.Popen(argv, pass_fds=inherited, start_new_session=True, stdout=subprocess.PIPE)
        pid, *state = process.communicate(timeout=60)[0].splitlines()
        os.write(slave, b"end\n")
        assert screen.readline() == b"it's $here\r\n"
    without_terminal = subprocess.run(program, start_new_session=True, capture_output=True)
    assert int(pid) == process.pid
    assert state == without_terminal.stdout.splitlines()[1:]
