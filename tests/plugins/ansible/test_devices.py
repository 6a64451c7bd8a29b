"""Network devices, through ansible.netcommon: FRR and netconfd behind sshd, and stand-ins for a switch and an API."""

import importlib.util
import itertools
import os
from pathlib import Path

import pytest

from callboard.core.commands import Answer, CancelTask
from support.cli import recap, wait_until
from support.frr import add_router_user
from support.privileges import unavailable
from support.restconf import restconf_server

pytestmark = pytest.mark.slow

SWITCH = Path(__file__).parents[2] / "support/switch.py"
needs_libssh = pytest.mark.skipif(not importlib.util.find_spec("pylibsshext"), reason="needs ansible-pylibssh")
_numbers = itertools.count()


def play(*tasks):
    return f"- {{hosts: all, gather_facts: false, tasks: [{', '.join(tasks)}]}}"


def command(text, name="command", more=""):
    return f"{{name: {name}, ansible.netcommon.cli_command: {{command: '{text}'}}, {more}}}"


@pytest.fixture(scope="module")
def server(machine):
    return machine.start_sshd(SetEnv="VTYSH_PAGER=cat", KexAlgorithms=None)


@pytest.fixture
def device(project, machine, server):
    """A host's variables."""
    machine.take_in(project)

    def variables(user, **more):
        return {
            "ansible_connection": "ansible.netcommon.network_cli",
            "ansible_network_os": "cisco.ios.ios",
            "ansible_host": "127.0.0.1",
            "ansible_port": server.port,
            "ansible_user": user,
            "ansible_host_key_checking": False,
            **more,
        }

    return variables


@pytest.fixture
def operator(machine):
    """A user of the switch."""
    machine.write("/var/machine/switch", SWITCH.read_text(), "755")
    return machine.add_user(f"operator{next(_numbers)}", "login-pw", shell="/var/machine/switch")


def test_frr_keeps_one_session_for_a_play(project, machine, server, device, inventory):
    user = add_router_user(machine, "login-pw")
    inventory(a=device(user, ansible_password="login-pw"))
    logins = server.logins()
    done = project.play("""
        - hosts: all
          gather_facts: false
          tasks:
            - cisco.ios.ios_config: &uplink {lines: [description uplink], parents: interface lo}
              check_mode: true
              register: dry
            - {cisco.ios.ios_config: *uplink, register: first}
            - {ios_config: *uplink, register: again}
            - ansible.netcommon.cli_command: {command: "{{ item }}"}
              loop: [configure terminal, interface lo]
            - {cisco.ios.ios_command: {commands: [show running-config]}, register: shown}
            - assert:
                that:
                  - dry is changed and first is changed and again is not changed
                  - "'description uplink' in shown.stdout[0]"
    """)
    assert done.returncode == 0, done.stdout + done.stderr
    assert server.logins() == logins + 1
    assert "ssh_" not in done.stdout  # libssh's own log
    wait_until(lambda: not machine.processes(user), "the logout")


def test_each_item_of_a_loop_reaches_the_device(project, device, operator, inventory):
    inventory(a=device(operator, ansible_password="login-pw"))
    source = """
        from ansible.module_utils.basic import AnsibleModule
        from ansible.module_utils.connection import Connection
        module = AnsibleModule({})
        module.exit_json(said=Connection(module._socket_path).get("show privilege"))
    """
    project.write("library/ask.py", source)
    check = "assert: {that: \"asked.results | selectattr('said', 'search', 'privilege') | length == 3\"}"
    done = project.play(play("{ask: {}, loop: [1, 2, 3], register: asked}", check))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_new_play_or_a_reset_logs_in_anew(project, server, device, operator, inventory):
    inventory(a=device(operator, ansible_password="login-pw"))
    logins = server.logins()
    show = command("show privilege")
    done = project.play(play(show, "meta: reset_connection", show, show) + "\n" + play(show))
    assert done.returncode == 0, done.stdout + done.stderr
    assert server.logins() == logins + 3


@pytest.mark.parametrize("library", [pytest.param("libssh", marks=needs_libssh), "paramiko"])
def test_a_typo_in_either_password_is_tried_once(library, machine, device, operator, inventory, drive):
    variables = device(operator, ansible_become_method="enable", ansible_network_cli_ssh_type=library)
    inventory(a=variables, b=variables)
    run = drive(play(command("show privilege", "high", "become: true"), command("show privilege", "low")))

    run.send(Answer(run.question(f"ssh password for {operator}", hosts=2).id, "typo"))
    again = run.question("ssh password", rejected=True)
    assert len(machine.attempts(operator)) == 1
    run.send(Answer(again.id, "login-pw"))

    run.send(Answer(run.question("enable password", hosts=2).id, "slip"))
    run.send(Answer(run.question("enable password", rejected=True).id, "enable-pw"))
    levels = [run.result(task, host).result["stdout"].split()[-1] for task in ("high", "low") for host in "ab"]
    assert levels == ["15", "15", "1", "1"]
    assert machine.run(f"cat ~{operator}/tries").split() == ["slip", "enable-pw", "enable-pw"]


def test_a_faulty_device_fails_alone(project, device, operator, inventory):
    good = device(operator, ansible_password="login-pw", text="show privilege")
    inventory(
        good=good,
        slow=good | {"text": "hang", "ansible_command_timeout": 8},
        closed=good | {"ansible_port": 1},
        unknown=good | {"ansible_network_os": "acme.absent.os"},
        locked=good | {"ansible_become": True, "ansible_become_method": "enable"},
    )
    done = project.play(play(command("{{ text }}")), "-f", "6")
    assert [host for host, counts in recap(done.stdout).items() if counts["ok"]] == ["good"], done.stdout
    for host, words in {
        "slow": "timeout value",
        "closed": "connect",
        "unknown": "acme.absent.os",
        "locked": "Missing enable password",
    }.items():
        line = next(line for line in done.stdout.splitlines() if line.startswith(f"fatal: [{host}]"))
        assert words in line


@needs_libssh
def test_an_unknown_host_key_is_refused(project, machine, device, operator, inventory):
    inventory(a=device(operator, ansible_password="login-pw", ansible_host_key_checking=True))
    assert "authenticity" in project.play(play(command("show privilege"))).stdout
    assert machine.attempts(operator) == []


def test_waiting_for_a_connection_waits_for_the_device(project, device, operator, inventory):
    up = device(operator, ansible_password="login-pw", seconds=100)
    down = up | {"ansible_port": 1, "seconds": 8}
    api = {
        "ansible_connection": "httpapi",
        "ansible_network_os": "ansible.netcommon.restconf",
        "ansible_httpapi_port": 1,
    }
    inventory(up=up, down=down, api=down | api, locked=device(operator, seconds=1000))
    done = project.play(play("wait_for_connection: {timeout: '{{ seconds }}'}"))
    assert [host for host, counts in recap(done.stdout).items() if counts["ok"]] == ["up"], done.stdout
    assert "Missing ssh password" in done.stdout


def test_a_command_that_hangs_can_be_cancelled(machine, device, operator, inventory, drive):
    inventory(a=device(operator, ansible_password="login-pw", ansible_command_timeout=1000))
    run = drive(play(f"{{block: [{command('hang')}], rescue: [{command('show privilege', 'next')}]}}"))
    wait_until(lambda: "hanging" in machine.run(f"ls ~{operator}"))
    run.send(CancelTask("a"))
    assert run.result("command", "a").status == "failed"
    assert run.result("next", "a").result["stdout"] == "Current privilege level is 1"


def test_httpapi_asks_for_its_password(inventory, drive):
    with restconf_server() as api:
        variables = {
            "ansible_connection": "ansible.netcommon.httpapi",
            "ansible_network_os": "ansible.netcommon.restconf",
            "ansible_host": "127.0.0.1",
            "ansible_httpapi_port": api.server_port,
            "ansible_user": "admin",
        }
        inventory(a=variables, b=variables)
        put = """ansible.netcommon.restconf_config: {path: /system, method: put, content: '{"name": "new"}'}"""
        run = drive(play("{name: get, ansible.netcommon.restconf_get: {path: /system}}", f"{{name: put, {put}}}"))
        run.send(Answer(run.question("httpapi password for admin", hosts=2).id, "typo"))
        run.send(Answer(run.question("httpapi password", rejected=True).id, "api-pw"))
        assert [run.result("get", host).result["response"] for host in "ab"] == [{"name": "old"}] * 2
        assert run.finish().exit_code == 0
    assert (api.passwords.count("typo"), api.resource) == (1, {"name": "new"})


def test_netconf_asks_for_its_password(machine, device, inventory, drive):
    if not os.path.exists("/usr/sbin/netconfd"):
        unavailable("needs netconfd")
    user = machine.add_user("yang", "login-pw")
    socket = "/run/netconfd.sock"
    port = 830
    subsystem = f"netconf /usr/sbin/netconf-subsystem --ncxserver-sockname={port}@{socket}"
    server = machine.start_sshd(Port=port, Subsystem=subsystem, KexAlgorithms=None)
    options = f"--no-startup --superuser={user} --port={port} --ncxserver-sockname={socket}"
    machine.run(f"cd /run; HOME=/run netconfd {options} </dev/null >netconfd.log 2>&1 &")
    wait_until(lambda: socket in machine.run("ss -lx"), "netconfd")
    over_netconf = {"ansible_connection": "netconf", "ansible_network_os": "ansible.netcommon.default"}
    inventory(a=device(user, ansible_port=port, **over_netconf))
    content = (
        '<config xmlns="urn:ietf:params:xml:ns:netconf:base:1.0">'
        '<nacm xmlns="urn:ietf:params:xml:ns:yang:ietf-netconf-acm"><exec-default>deny</exec-default></nacm></config>'
    )
    edit = f"ansible.netcommon.netconf_config: {{content: '{content}'}}"
    get = "{name: get, ansible.netcommon.netconf_get: {source: running}}"
    run = drive(play(f"{{name: first, {edit}}}", f"{{name: again, {edit}}}", get))
    run.send(Answer(run.question("ssh password for yang").id, "login-pw"))
    assert [run.result(task, "a").status for task in ("first", "again")] == ["changed", "ok"]
    assert "<exec-default>deny" in run.result("get", "a").result["stdout"]
    assert server.logins() == 1
