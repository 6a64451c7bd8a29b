"""However a run is cut short: its commands end, the recap is printed, and the terminal and the journal are whole."""

import json
import os
import signal
import subprocess
import sys
import termios

import pexpect
import pytest

from support.cli import CALLBOARD, recap, reset_signals, wait_until

PLAYBOOK = """
- hosts: a
  gather_facts: false
  tasks:
    - debug: msg=first
      changed_when: true
      notify: restart
    - name: Wait for the gate
      shell: echo $$ > pid.new; mv pid.new pid; until [ -e gate ]; do sleep 0.05; done
    - name: Wait for ever
      command: sleep 600
  handlers:
    - name: restart
      debug:
"""
ARGUMENTS = ["-i", "hosts", "site.yml"]
LEAVE_ALTERNATE_SCREEN = "\x1b[?1049l"


@pytest.fixture(autouse=True)
def playbook(project):
    project.write("site.yml", PLAYBOOK)


@pytest.fixture
def start(project):
    started = []

    def start_run(**options):
        started.append(project.start(*ARGUMENTS, **options))
        return started[-1]

    yield start_run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def on_terminal(project):
    started = []

    def spawn(*args, program=CALLBOARD):
        env = project.env | {"TERM": "xterm-256color", "NO_COLOR": "1"}
        options = {"cwd": project.path, "env": env, "encoding": "utf-8", "timeout": 120, "preexec_fn": reset_signals}
        started.append(pexpect.spawn(program, [*args, *ARGUMENTS], **options))
        return started[-1]

    yield spawn
    for child in started:
        child.close(force=True)


def command_pid(project, terminal=None):
    def has_started():
        if terminal:  # a terminal that nobody reads fills up
            terminal.expect([pexpect.TIMEOUT], timeout=0.05)
        return (project.path / "pid").exists()

    wait_until(has_started, "the command")
    return int((project.path / "pid").read_text())


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def result_in_journal(project):
    return json.loads(project.run("runs", "--json").stdout)["result"]


def assert_stopped(project, pid, output=None):
    wait_until(lambda: not is_running(pid), "the command to end")
    assert result_in_journal(project) == "interrupted"
    if output is not None:
        assert "a" in recap(output.replace("\r", ""))
        assert "The handler 'restart' was notified and did not run on a." in output
        assert "Traceback" not in output and "did not stop" not in output


def rest_of(terminal):
    terminal.expect(pexpect.EOF)
    assert termios.tcgetattr(terminal.child_fd)[3] & (termios.ECHO | termios.ICANON) == termios.ECHO | termios.ICANON
    terminal.wait()
    return terminal.before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_plain_run(project, start, number):
    process = start()
    pid = command_pid(project)
    process.send_signal(number)
    assert_stopped(project, pid, process.communicate(timeout=120)[0])
    assert process.returncode == 99


def test_nohup_is_respected(project, start):
    process = start(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    command_pid(project)
    process.send_signal(signal.SIGHUP)
    project.write("gate", "")
    assert any("Wait for ever" in line for line in process.stdout)


def test_a_killed_run_leaves_no_command_and_a_readable_journal(project, start):
    process = start()
    pid = command_pid(project)
    wait_until(lambda: "Wait for the gate" in project.run("replay").stdout)
    assert result_in_journal(project) == "running"
    process.kill()
    wait_until(lambda: not is_running(pid), "the command to end")
    assert result_in_journal(project) == "cut off"
    replay = project.run("replay")
    assert (replay.returncode, '"msg": "first"' in replay.stdout, "ends before" in replay.stderr) == (0, True, True)


def test_a_closed_pipe_stops_the_run_and_the_recap_goes_to_stderr(project, start):
    process = start(stderr=subprocess.PIPE)
    pid = command_pid(project)
    process.stdout.close()
    project.write("gate", "")
    assert_stopped(project, pid, process.stderr.read())
    assert process.wait() == 99


def test_closed_streams_do_not_end_up_in_the_journal(project, start):
    project.write("site.yml", "- {hosts: a, gather_facts: false, tasks: [debug: msg=hi]}")
    assert start(preexec_fn=lambda: os.closerange(0, 3)).wait(120) == 0
    assert project.run("replay").stderr == ""


def test_the_second_ctrl_c_stops_a_plain_run_on_a_terminal(project, on_terminal):
    terminal = on_terminal("--plain")
    pid = command_pid(project)
    terminal.sendintr()
    terminal.expect("(?i)stop")
    assert is_running(pid)
    terminal.sendintr()
    assert_stopped(project, pid, rest_of(terminal))
    assert terminal.exitstatus == 99


def test_a_signal_closes_the_screen(project, on_terminal):
    terminal = on_terminal()
    pid = command_pid(project, terminal)
    terminal.kill(signal.SIGCONT)  # as comes with a hang-up
    terminal.expect([pexpect.TIMEOUT], timeout=0.3)
    terminal.kill(signal.SIGTERM)
    assert_stopped(project, pid, rest_of(terminal).split(LEAVE_ALTERNATE_SCREEN)[1])
    assert terminal.exitstatus == 99


def test_a_lost_terminal_stops_a_plain_run(project, on_terminal):
    terminal = on_terminal("--plain")
    pid = command_pid(project, terminal)
    terminal.ptyproc.fileobj.close()
    wait_until(lambda: not terminal.isalive(), "callboard to end")
    assert_stopped(project, pid)


def test_a_crash_of_the_screen_pauses_the_run(project, on_terminal):
    program = """if True:
        import os, sys
        from callboard.tui import main
        from callboard.tui.screen import app

        def crash_once_running(self):
            if os.path.exists("pid"):
                raise RuntimeError("planted")

        assert app.CallboardApp._poll  # its timer
        app.CallboardApp._poll = crash_once_running
        sys.exit(main.main())
    """
    terminal = on_terminal("-c", program, program=sys.executable)
    output = rest_of(terminal).split(LEAVE_ALTERNATE_SCREEN)[1]
    wait_until(lambda: "paused" in project.run("runs").stdout, "the pause")
    assert is_running(command_pid(project))
    assert "callboard attach" in output
    assert (terminal.exitstatus, "RuntimeError: planted" in output) == (250, True)


def test_the_failures_and_the_recap_outlive_the_screen(project, on_terminal):
    project.write("site.yml", "- {hosts: all, gather_facts: false, tasks: [{name: Break, fail: msg=why}]}")
    terminal = on_terminal("--exit-when-done")
    output = rest_of(terminal).split(LEAVE_ALTERNATE_SCREEN)[1].replace("\r", "")
    assert (terminal.exitstatus, output.count("TASK [Break]"), output.count('"msg": "why"')) == (2, 1, 3)
    assert recap(output)["c"]["failed"] == 1
