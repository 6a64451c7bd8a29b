import os
import resource
import sys

import pytest

from callboard.core.agent.remote import frames
from callboard.core.errors import CallboardError
from callboard.core.transport import pooled_connection
from callboard.core.transport.process import Process
from support.cli import wait_until
from support.target import Answers, is_alive, make_pool, make_target, probe, shell

LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", "ann-pw", sudo="password")
    return machine.start_sshd()


def test_hundreds_of_local_hosts_share_one_agent(pool, background):
    calls = [background(probe, make_target(pool, LOCAL, host=f"h{n}"), "identity") for n in range(300)]
    assert len({call.result(60)["pid"] for call in calls}) == 1


def test_hosts_that_delegate_to_one_share_a_login_and_run_at_once(server, pool, shared, background):
    logins = server.logins()
    answers = Answers("ann-pw")
    command = f"echo >>{shared}/in; while [ $(wc -l <{shared}/in) -lt 12 ]; do sleep 0.1; done; id -un"
    targets = [make_target(pool, server.variables("ann", ansible_become=True), answers=answers) for _ in range(12)]
    calls = [background(shell, target, command) for target in targets]
    assert {call.result(90) for call in calls} == {"root"}
    assert (server.logins() - logins, len(answers.asked)) == (1, 1)


def test_the_usual_limit_of_open_files_holds_200_hosts(monkeypatch, server, pool):
    probe(make_target(pool, server.variables("ann"), host="first"), "echo")
    before = len(os.listdir("/proc/self/fd"))
    probe(make_target(pool, server.variables("ann", ansible_become=True), answers=Answers("ann-pw")), "echo")
    assert len(os.listdir("/proc/self/fd")) - before <= 3
    monkeypatch.setattr(resource, "getrlimit", lambda which: (1024, 1024))
    assert 200 <= make_pool().capacity < 1024 // 4


def test_beyond_the_limit_idle_connections_are_closed_and_reopened(server, pool, background):
    pool.capacity = 2
    pids = set()
    for _ in range(2):
        calls = [background(probe, make_target(pool, server.variables("ann"), host=h), "identity") for h in "abcd"]
        pids |= {call.result(90)["pid"] for call in calls}
    assert len(pids) > 4
    wait_until(lambda: sum(map(is_alive, pids)) == 2)


@pytest.fixture
def round_trips(monkeypatch):
    """Counts the times that we wrote to ssh and then heard back."""
    turns = []
    monkeypatch.setattr(pooled_connection, "_LEAST_TRUSTED_SECONDS", 600)  # a busy machine must not cause a ping
    write, deliver = Process.write, Process.deliver
    monkeypatch.setattr(Process, "write", lambda self, *args: (turns.append("u"), write(self, *args)))
    monkeypatch.setattr(
        Process,
        "deliver",
        lambda self, kind, body: (turns.append("d" * (kind == frames.STDOUT)), deliver(self, kind, body)),
    )

    def since_last():
        count = "".join(turns).count("ud")
        turns.clear()
        return count

    return since_last


@pytest.mark.parametrize(("become", "isolated", "added"), [(False, False, 0), (False, True, 0), (True, True, 2)])
def test_round_trips(become, isolated, added, server, pool, round_trips):
    variables = server.variables("ann", ansible_become=become, callboard_silence_timeout=6000)
    del variables["ansible_python_interpreter"]
    target = make_target(pool, variables, answers=Answers("ann-pw"))
    probe(target, "echo", isolated=isolated)
    assert round_trips() == 1 + added
    assert shell(target, "echo out", isolated=isolated) == "out"
    assert target.interpreter()[0].startswith("/usr/")
    assert round_trips() == 1


def fake_python(path, script=f'exec {sys.executable} "$@"'):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("second_start", ["echo a banner", "echo no encodings >&2; exit 1"])
def test_a_forking_agent_that_was_not_waited_for_may_be_noisy_or_fail(pool, tmp_path, second_start):
    script = f'test -e {tmp_path}/ran && {{ {second_start}; }}; touch {tmp_path}/ran; exec {sys.executable} "$@"'
    target = make_target(pool, LOCAL | {"ansible_python_interpreter": fake_python(tmp_path / "python", script)})
    if "exit" in second_start:
        with pytest.raises(CallboardError, match=r"failed to start: it exited with 1\. no encodings"):
            shell(target, "echo out", isolated=True)
    else:
        assert shell(target, "echo out", isolated=True) == "out"


def test_discovery_takes_the_first_that_is_installed(pool, tmp_path):
    found = fake_python(tmp_path / "my python")
    (tmp_path / "shims").mkdir()
    shim = fake_python(tmp_path / "shims/python3.13", "exit 127")
    variables = {
        "ansible_connection": "local",
        "ansible_interpreter_python_fallback": ["absent", shim, found, "python3"],
    }
    assert make_target(pool, variables).interpreter() == (found, True)


def test_commands_are_utf8_in_any_locale(pool, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert shell(make_target(pool, LOCAL), "echo é $PYTHONUTF8 $CALLBOARD_PYTHONUTF8", isolated=True) == "é 0"


def test_an_interpreter_may_have_arguments(pool):
    target = make_target(pool, LOCAL | {"ansible_python_interpreter": f"/usr/bin/env MARK=set {sys.executable}"})
    assert shell(target, "echo $MARK") == shell(target, "echo $MARK", isolated=True) == "set"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            f"echo callboard-agent:python {0x03060FF0} cpython-36 /bin/python3; cat",
            "is Python 3.6, and modules need 3.8",
        ),
        ("echo no encodings >&2; exit 1", "failed to start: it exited with 1. no encodings"),
    ],
)
def test_an_unfit_python_is_named(script, message, pool, tmp_path):
    target = make_target(pool, LOCAL | {"ansible_python_interpreter": fake_python(tmp_path / "python", script)})
    with pytest.raises(CallboardError, match=message):
        shell(target, "true")
