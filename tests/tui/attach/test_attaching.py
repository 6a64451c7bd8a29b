"""A run outlives its screen: real commands on real terminals."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from support.cli import wait_until
from support.privileges import require_root
from support.terminal import CTRL_C, ENTER, Terminal

GATED = """
- hosts: a
  gather_facts: false
  vars: {colour: teal}
  tasks:
    - shell: echo at the gate; until [ -e gate ]; do sleep 0.1; done; touch first
    - command: touch second
"""
ASKING = (
    GATED + "    - {pause: {prompt: Which release}, register: answer}\n    - command: touch {{ answer.user_input }}\n"
)


def start(project, playbook, *args, **options):
    project.write("site.yml", playbook)
    return Terminal.callboard(project, "-i", "hosts", "site.yml", *args, **options)


def attach(project, *args, **env):
    return Terminal.callboard(project, "attach", *args, **env)


def detach(terminal):
    terminal.send("q")
    terminal.reply("d detach", "d")
    assert terminal.finish() == 98
    assert terminal.is_restored
    return re.search(r"callboard attach (\S+)\s*$", terminal.text)[1]


def last_run(project):
    return json.loads(project.run("runs", "--json").stdout.splitlines()[0])


def wait_for_state(project, state):
    wait_until(lambda: last_run(project).get("state") == state, state)


def has(project, name):
    return (project.path / name).exists()


@pytest.mark.parametrize("how", ["hang-up", "hang-up with no signal", "crash"])
def test_without_its_screen_a_run_finishes_its_task_and_pauses_until_p(project, how):
    prefix = ("setsid", "--fork", "--wait") if "no signal" in how else ()
    with start(project, GATED, prefix=prefix) as terminal:
        terminal.see("at the gate")
        if how == "crash":
            os.kill(terminal.child.pid, signal.SIGKILL)
        terminal.child.ptyproc.fileobj.close()
        wait_for_state(project, "paused")
    project.write("gate", "")
    wait_until(lambda: has(project, "first"))
    with attach(project) as terminal:
        terminal.see(r"(?s)paused.*1 changed.*at the gate")
        terminal.send("=colour | upper" + ENTER)
        terminal.see("TEAL")
        assert not has(project, "second")
        terminal.send("p")
        assert terminal.leave_screen() == 0
        assert terminal.recap["a"]["changed"] == 2
    assert not list(project.sockets.iterdir())
    wait_until(lambda: not project.processes(), "the run's processes to end")


def test_a_detached_run_goes_on_and_its_question_waits_for_the_first_of_two_screens(project):
    with start(project, ASKING, "--no-journal") as terminal:
        terminal.see("at the gate")
        run_id = detach(terminal)
    project.write("gate", "")
    wait_for_state(project, "waiting for an answer")
    assert re.search(rf"{run_id} .* waiting for an answer", project.run("runs").stdout)
    with attach(project, run_id) as first, attach(project) as second:
        second.see("Which release")
        first.reply("Which release", "alpha" + ENTER)
        assert first.leave_screen() == 0
        assert second.leave_screen() == 0
        assert first.recap == second.recap != {}
    assert has(project, "alpha")


def test_a_detached_run_ends_by_itself_and_a_replay_follows_it(project):
    with start(project, GATED) as terminal:
        terminal.see("at the gate")
        detach(terminal)
    with Terminal.callboard(project, "replay") as terminal:
        terminal.see("(?s)1 running.*at the gate")
        project.write("gate", "")
        assert terminal.leave_screen() == 0
    wait_until(lambda: not project.processes(), "the run's processes to end")
    assert not list(project.sockets.iterdir())
    assert "No run is going on" in project.run("attach").stderr


def test_unattended_a_paused_run_stops_gently_though_a_task_is_asking(project):
    project.write("gate", "")
    with start(project, ASKING, "--unattended-limit", "1") as terminal:
        terminal.see("Which release")
    wait_until(lambda: last_run(project)["exit_code"], "the run to stop")
    assert "with nobody attached" in project.run("replay").stderr
    wait_until(lambda: not project.processes(), "the run's processes to end")


def test_a_stuck_screen_does_not_hold_up_the_run_and_catches_up(project):
    flood = """    - {shell: "head -c 60000 /dev/urandom | base64; sleep 0.05", loop: [1, 2, 3, 4, 5]}\n"""
    playbook = GATED.replace("hosts: a", "hosts: all") + flood + "    - command: touch last\n"
    with start(project, playbook) as terminal:
        terminal.see("at the gate")
        os.kill(terminal.child.pid, signal.SIGSTOP)
        project.write("gate", "")
        wait_until(lambda: has(project, "last"), "the run to go on")
        os.kill(terminal.child.pid, signal.SIGCONT)
        assert terminal.leave_screen() == 0
        assert terminal.recap["c"]["changed"] == 4


@pytest.mark.parametrize("whom", ["screen", "run"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_to_either_process_stops_the_run(project, whom, number):
    with start(project, GATED) as terminal:
        terminal.see("at the gate")
        os.kill(terminal.child.pid if whom == "screen" else terminal.run_pid, number)
        assert terminal.finish() == 99
        assert terminal.is_restored
        assert terminal.recap["a"]["failed"] == 1
    wait_until(lambda: not project.processes(), "the run's processes to end")
    assert not list(project.sockets.iterdir())


def test_a_killed_run_is_reported_and_leaves_no_socket(project):
    with start(project, GATED) as terminal:
        terminal.see("at the gate")
        os.kill(terminal.run_pid, signal.SIGKILL)
        terminal.reply("Cut off", "q")
        assert terminal.finish() == 250
        assert "process ended before the run did" in terminal.text
    assert not list(project.sockets.iterdir())


@pytest.mark.parametrize("first_agent", [{}, {"SSH_AUTH_SOCK": "/first/agent"}], ids=["none before", "another before"])
def test_the_run_gets_the_new_terminals_ssh_agent(project, first_agent):
    playbook = GATED + """    - debug: {msg: "agent {{ lookup('env', 'SSH_AUTH_SOCK') | realpath }}"}\n"""
    with start(project, playbook, **first_agent) as terminal:
        terminal.see("at the gate")
        detach(terminal)
    with attach(project, SSH_AUTH_SOCK="/second/agent") as terminal:
        terminal.see("at the gate")
        project.write("gate", "")
        terminal.see("agent /second/agent")
        assert terminal.leave_screen() == 0


def test_another_user_cannot_connect(project):
    require_root()
    knock = """if True:
        import os, socket, sys
        connection = socket.socket(socket.AF_UNIX)
        os.chdir(sys.argv[1])
        (name,) = os.listdir()
        os.chmod(".", 0o777), os.chmod(name, 0o777)
        os.seteuid(65534)
        connection.connect(name)
        connection.settimeout(60)
        print(connection.recv(1))
    """
    with start(project, GATED) as terminal:
        terminal.see("at the gate")
        assert project.sockets.stat().st_mode & 0o777 == 0o700
        # Even with the directory thrown open, the run hangs up at once.
        assert subprocess.check_output([sys.executable, "-c", knock, project.sockets], text=True) == "b''\n"
        terminal.send(CTRL_C + CTRL_C)
        assert terminal.leave_screen() == 99


def test_with_no_place_for_a_socket_the_run_still_has_its_screen(project):
    project.write("gate", "")
    with start(project, GATED, XDG_STATE_HOME="/dev/null/state") as terminal:
        assert terminal.leave_screen() == 0
        assert "cannot outlive this screen" in terminal.text


def test_a_playbook_named_attach_still_runs(project):
    project.write("attach", "- {hosts: a, gather_facts: false, tasks: [debug: {msg: as before}]}")
    assert "as before" in project.run("attach", "-i", "hosts").stdout
