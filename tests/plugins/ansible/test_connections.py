"""Connection plugins written for Ansible: real ones against a chroot and sshd, and one that misbehaves."""

import os
import shutil
from pathlib import Path

import pytest

from callboard.core.commands import Answer, CancelTask
from support.cli import recap, wait_until

PIPED = Path(__file__).parents[2] / "support/connection_plugins/piped.py"
PING = "- {hosts: all, gather_facts: false, tasks: [{name: ping, ping: }]}"
WHO = "- {hosts: all, gather_facts: false, tasks: [{name: who, command: id -un}]}"


@pytest.fixture(autouse=True)
def piped(project):
    project.write("connection_plugins/piped.py", PIPED.read_bytes())


def through_pipe(**options):
    return {"ansible_connection": "piped", **{f"ansible_piped_{name}": value for name, value in options.items()}}


@pytest.fixture(scope="module")
def server(machine):
    return machine.start_sshd()


@pytest.fixture
def over_ssh(project, server):
    """A host's variables, for a plugin that is built on Ansible's ssh, as many are."""
    project.write("connection_plugins/derived.py", "from ansible.plugins.connection.ssh import *")
    project.env["PATH"] = os.defpath

    def variables(user, **more):
        return server.variables(user, **more) | {"ansible_connection": "derived", "ansible_ssh_args": "-C"}

    return variables


def test_a_chroot(project, machine, inventory, passes):
    machine.run("""
        mkdir /run/jail && cd /run/jail && mount -t tmpfs jail . && cd /run/jail
        for name in usr etc dev; do mkdir $name; mount --rbind /$name $name; done
        for name in bin sbin lib lib64; do ln -s usr/$name $name; done
        mkdir -p root var && mkdir -m 1777 tmp var/tmp && echo inside >marker
    """)
    machine.take_in(project)
    jail = {"ansible_connection": "community.general.chroot", "ansible_host": "/run/jail"}
    inventory(a=jail | {"ansible_python_interpreter": "auto_silent", "ansible_remote_tmp": "/root/tmp"})
    content = os.urandom(3 << 20)
    project.write("big", content)
    project.write("hello.sh", '#!/bin/sh\necho "$1" $(cat /marker)\n')
    passes("""
        - {raw: cat /marker, register: raw}
        - {script: hello.sh hello, register: script}
        - {copy: {src: big, dest: /root/big}, register: copied}
        - fetch: {src: /root/big, dest: back, flat: true}
        - {lineinfile: {path: /marker, line: more}, register: edited}
        - assert:
            that:
              - raw.stdout == 'inside\\n' and script.stdout == 'hello inside\\n'
              - copied is changed and edited is changed
              - ansible_facts.discovered_interpreter_python is match('/')
    """)
    assert (project.path / "back").read_bytes() == content
    assert machine.run("cat /run/jail/marker; find /run/jail/root/tmp /run/jail/tmp -mindepth 1") == "inside\nmore\n"


def test_options_come_from_variables_and_settings(project, inventory):
    inventory(a=through_pipe(label="of {{ inventory_hostname }}"), b=through_pipe())
    project.write("ansible.cfg", "[piped]\nlabel = from the file\n")
    done = project.play("- {hosts: all, gather_facts: false, tasks: [raw: echo $LABEL]}", "-v")
    assert '"stdout": "of a\\n"' in done.stdout
    assert '"stdout": "from the file\\n"' in done.stdout


def test_a_faulty_plugin_fails_its_own_hosts(project, inventory):
    project.write("connection_plugins/needy.py", "import a_library_that_is_absent")
    inventory(
        good=through_pipe(),
        silent=through_pipe(fault="connect hang") | {"callboard_silence_timeout": 1},
        crashes=through_pipe(fault="command crash"),
        raises=through_pipe(fault="command raise"),
        refuses=through_pipe(fault="connect refuse"),
        needy={"ansible_connection": "needy"},
        windows={"ansible_connection": "winrm"},
    )
    events = project.events(PING)
    ends = {event["host"]: event for event in events if event["event"] == "host_finished"}
    for host, status, words in [
        ("silent", "unreachable", "piped' has not answered for 1 seconds"),
        ("crashes", "failed", "piped' crashed"),
        ("raises", "failed", "a slip in the plugin"),
        ("refuses", "unreachable", "the cable is out"),
        ("needy", "failed", "a_library_that_is_absent"),
        ("windows", "failed", "Windows hosts are not supported"),
    ]:
        assert (ends[host]["status"], words in ends[host]["result"]["msg"]) == (status, True), ends[host]
    assert ends["good"]["status"] == "ok"


def test_a_plugin_that_hangs_can_be_cancelled(project, inventory, drive):
    inventory(a=through_pipe(fault="command hang"), b=through_pipe())
    run = drive(PING)
    note = project.home / "hanging-command"
    pid = wait_until(lambda: note.exists() and note.read_text())
    assert run.result("ping", "b").status == "ok"
    run.send(CancelTask("a"))
    assert run.result("ping", "a").status == "failed"
    wait_until(lambda: not os.path.exists(f"/proc/{pid}"), "the end of the plugin's process")


@pytest.mark.slow
def test_plugins_get_the_connection_lock(project, inventory):
    log = project.path / "logins"
    inventory(**{host: through_pipe(lock_file=str(log)) for host in "abcd"})
    done = project.play("- {hosts: all, gather_facts: false, tasks: [raw: 'true']}")
    assert done.returncode == 0, done.stdout
    assert log.read_text() == "alone\n" * 4


@pytest.mark.slow
def test_a_typo_in_either_password_is_tried_once(machine, server, over_ssh, inventory, drive):
    user = machine.add_user("typist", "right-pw", sudo="password")
    inventory(**{host: over_ssh(user, key=False, ansible_become=True) for host in "ab"})
    run = drive(WHO)
    for service, title in [(f"sshd{server.port}", "derived password for typist"), ("sudo", "sudo password for typist")]:
        run.send(Answer(run.question(title, hosts=2).id, "typo"))
        again = run.question(title, rejected=True)
        assert machine.attempts(user).count((service, user)) == 1
        run.send(Answer(again.id, "right-pw"))
    assert [run.result("who", host).result["stdout"] for host in "ab"] == ["root", "root"]


@pytest.mark.slow
def test_with_nobody_to_ask_no_password_is_tried(project, machine, over_ssh, inventory):
    user = machine.add_user("unasked", "right-pw", sudo="password")
    inventory(a=over_ssh(user, key=False), b=over_ssh(user, ansible_become=True))
    done = project.play(WHO)
    assert (recap(done.stdout)["a"]["unreachable"], recap(done.stdout)["b"]["failed"]) == (1, 1), done.stdout
    assert "ansible_password" in done.stdout
    assert "ansible_become_password" in done.stdout
    assert machine.attempts(user) == []


@pytest.mark.slow
def test_only_the_become_user_can_read_what_it_is_handed(project, machine, over_ssh, inventory):
    user = machine.add_user("giver", sudo="nopasswd")
    machine.add_user("taker")
    inventory(a=over_ssh(user, ansible_become=True, ansible_become_user="taker"))
    machine.run("rm -rf /var/tmp/callboard-*")
    project.write("look.sh", "#!/bin/sh\ngetfacl -cp $(ps -eo args | grep -om1 '/var/tmp/callboard-[0-9a-f]*/content')")
    look = "- {hosts: all, gather_facts: false, tasks: [script: look.sh]}"
    assert "user::rw-\\nuser:taker:r--\\ngroup::---\\nmask::r--\\nother::---" in project.play(look, "-v").stdout

    setfacl = shutil.which("setfacl")
    machine.run(f"mount --bind /bin/false {setfacl}")
    try:
        done = project.play(WHO)
    finally:
        machine.run(f"umount {setfacl}")
    assert "Failed to set permissions on the temporary files that taker must read" in done.stdout
    assert machine.run("find /var/tmp -maxdepth 1 -name 'callboard-*'") == ""
