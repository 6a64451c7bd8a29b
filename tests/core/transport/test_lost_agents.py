"""An agent that ended or got stuck costs no later task, and no task runs twice."""

import os
import sys
from queue import SimpleQueue

import pytest

from callboard.core.errors import CallboardError, CancelledError
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.transport import pooled_connection
from support.cli import recap, wait_until
from support.target import is_alive, make_target, probe, shell

LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
# The old connections learn nothing until they next send, and then get a reset, as from a host that has just booted.
RESET = """#!{python}
import os, select, socket, sys
server = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
boots = os.path.getsize(sys.argv[2])
while True:
    ready = select.select([0, server], [], [])[0]
    if os.path.getsize(sys.argv[2]) != boots:
        select.select([0], [], [])
        break
    data = os.read(0, 65536) if 0 in ready else server.recv(65536)
    if not data:
        break
    (server.sendall if 0 in ready else sys.stdout.buffer.write)(data)
    sys.stdout.flush()
"""


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", "ann-pw", sudo="nopasswd")
    return machine.start_sshd()


@pytest.fixture
def resettable(server, shared):
    """A host's variables, and the file to which a line is added to reset it."""
    relay, boots = shared / "relay", shared / "boots"
    relay.write_text(RESET.format(python=sys.executable))
    relay.chmod(0o755)
    boots.touch()
    options = f"-o 'ProxyCommand={relay} %p {boots}'"
    return server.variables("ann", key=False, options=options, ansible_password="ann-pw"), boots


@pytest.mark.parametrize("become", [False, True])
@pytest.mark.parametrize("by_a_task", [False, True])
def test_a_host_that_was_reset_gets_a_new_login(become, by_a_task, resettable, server, pool, shared, monkeypatch):
    variables, boots = resettable
    monkeypatch.setattr(pooled_connection, "_LEAST_TRUSTED_SECONDS", 600 if by_a_task else 0)
    monkeypatch.setattr(pooled_connection, "_MOST_TRUSTED_SECONDS", 0)
    target = make_target(pool, variables | {"ansible_become": become})
    shell(target, "true")
    logins = server.logins()
    if by_a_task:
        shell(make_target(pool, LOCAL), f"echo >>{boots}")
    else:
        boots.write_text("\n")
    assert shell(target, f"echo ran >>{shared}/runs; cat {shared}/runs") == "ran"
    assert server.logins() == logins + 1


def test_raw_gets_a_new_login_too(resettable, pool, shared):
    variables, boots = resettable
    target = make_target(pool, variables)
    target.raw("true")
    boots.write_text("\n")
    assert target.raw(f"echo ran >>{shared}/runs; cat {shared}/runs").stdout == b"ran\r\n"


def test_an_idle_agent_that_does_not_answer_is_replaced(server, pool, monkeypatch):
    monkeypatch.setattr(pooled_connection, "_PING_SECONDS", 2)
    target = make_target(pool, server.variables("ann", ansible_become=True))
    agent = probe(target, "identity")["pid"]
    logins = server.logins()
    shell(make_target(pool, LOCAL), f"kill -STOP {agent}")
    assert shell(target, "id -un") == "root"
    assert server.logins() == logins
    wait_until(lambda: not is_alive(agent))


@pytest.mark.parametrize("name", ["TERM", "KILL"])
@pytest.mark.parametrize("become", [False, True])
def test_an_idle_agent_that_a_task_killed_is_replaced(name, become, server, pool):
    target = make_target(pool, server.variables("ann", ansible_become=become))
    forking = shell(target, "cut -d' ' -f4 /proc/$PPID/stat", isolated=True)
    shell(target, f"kill -{name} {forking}")
    assert shell(target, "echo well", isolated=True) == "well"
    shell(make_target(pool, LOCAL), f"kill -{name} {probe(target, 'identity')['pid']}")
    assert shell(target, "echo well", isolated=True) == "well"


def test_a_call_that_killed_its_forking_agent_is_not_sent_again(pool, tmp_path):
    target = make_target(pool, LOCAL)
    shell(target, "true", isolated=True)
    with pytest.raises(CallboardError, match="agent ended unexpectedly"):
        shell(target, "echo ran >>runs; kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)", isolated=True)
    assert (tmp_path / "runs").read_text() == "ran\n"


def start_stuck_call(function, pool, variables, background):
    """Its agent's pid, and the function that cancels it."""
    cancellation, said = Cancellation(), SimpleQueue()
    options = {"on_output": lambda stream, data: said.put(int(data))}
    call = background(probe, make_target(pool, variables, cancellation=cancellation), function, options=options)

    def cancel():
        cancellation.cancel("enough")
        assert isinstance(call.exception(60), CancelledError)

    return said.get(timeout=60), cancel


@pytest.mark.parametrize(("function", "become"), [("hold_the_gil", False), ("hold_the_gil", True), ("block", True)])
def test_a_call_that_is_given_up_ends_with_its_agent(function, become, server, pool, background):
    variables = server.variables("ann", ansible_become=become)
    agent, cancel = start_stuck_call(function, pool, variables, background)
    cancel()
    assert probe(make_target(pool, variables), "identity")["pid"] != agent
    wait_until(lambda: not is_alive(agent))


def test_calls_that_share_a_stuck_agent_do_not_wait_for_ever(pool, background, monkeypatch):
    monkeypatch.setattr(pooled_connection, "_PING_SECONDS", 1)
    started = SimpleQueue()
    options = {"on_output": lambda stream, data: started.put(data)}
    neighbour = background(probe, make_target(pool, LOCAL), "block", options=options)
    started.get(timeout=60)
    agent, cancel = start_stuck_call("hold_the_gil", pool, LOCAL, background)
    cancel()
    assert "made it stop answering" in str(neighbour.exception(60))
    wait_until(lambda: not is_alive(agent))


def test_a_module_that_ignores_its_timeout_obeys_ignore_errors_and_rescue(project):
    os.mkfifo(project.path / "fifo")
    project.write("text", "a" * 80)
    done = project.play(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - ping:
            - {slurp: {src: fifo}, timeout: 1, ignore_errors: true, register: slurped}
            - block:
                - {lineinfile: {path: text, regexp: '(a+)+b', line: x}, timeout: 1}
              rescue:
                - ping:
                - assert: {that: [slurped.timedout.period == 1, ansible_failed_result.timedout.period == 1]}
        """
    )
    counts = recap(done.stdout)["a"]
    assert (counts["ignored"], counts["rescued"], counts["failed"]) == (1, 1, 0), done.stdout
