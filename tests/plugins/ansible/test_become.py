"""Become plugins written for Ansible, behind callboard's own ssh, with real sudo and su as their programs."""

import itertools

import pytest

from callboard.core.commands import Answer
from support.cli import recap

pytestmark = pytest.mark.slow

WHO = "- {hosts: all, gather_facts: false, become: true, tasks: [{name: who, command: id -un}]}"
PLUGIN = '''\
    from ansible.plugins.become import BecomeBase

    DOCUMENTATION = """
    name: own
    options:
      become_user: {{description: user, default: root, vars: [name: ansible_become_user]}}
      become_pass: {{description: password, vars: [name: ansible_become_password]}}
    """

    class BecomeModule(BecomeBase):
        name = "own"
        require_tty = {needs_terminal}

        def build_become_command(self, cmd, shell):
            super().build_become_command(cmd, shell)
            self.prompt = "Say the word:"
            {first}
            user = self.get_option("become_user")
            return f"sudo -p '{{self.prompt}}' -u {{user}} {{self._build_success_command(cmd, shell)}}"
'''

_numbers = itertools.count()


@pytest.fixture(scope="module")
def server(machine):
    return machine.start_sshd()


@pytest.fixture
def user(machine):
    return machine.add_user(f"user{next(_numbers)}", "right-pw", sudo="password")


def write_plugin(project, name, *, needs_terminal=False, first="pass"):
    project.write(f"become_plugins/{name}.py", PLUGIN.format(needs_terminal=needs_terminal, first=first))


@pytest.mark.parametrize("method", ["community.general.dzdo", "community.general.sudosu", "on_terminal"])
def test_the_password_is_asked_for_and_a_typo_is_tried_once(method, project, machine, server, user, inventory, drive):
    write_plugin(project, "on_terminal", needs_terminal=True)
    inventory(
        **{host: server.variables(user, ansible_become_method=method, ansible_become_exe="sudo") for host in "ab"}
    )
    run = drive(WHO)
    title = f"{method.rpartition('.')[2]} password for {user}"
    run.send(Answer(run.question(title, hosts=2).id, "typo"))
    again = run.question(title, rejected=True)
    assert len(machine.attempts(user)) == 1
    run.send(Answer(again.id, "right-pw"))
    assert [run.result("who", host).result["stdout"] for host in "ab"] == ["root", "root"]


def test_behind_a_terminal_only_the_become_user_can_read_the_task(project, machine, server, inventory):
    write_plugin(project, "on_terminal", needs_terminal=True)
    login = machine.add_user("giver", sudo="nopasswd")
    become = {"ansible_become_method": "on_terminal", "ansible_become_user": machine.add_user("taker")}
    inventory(a=server.variables(login, **become))
    look = "getfacl -cp $(ps -eo args | grep -om1 '/var/tmp/callboard-[^/]*/[0-9a-f]\\{32\\}')"
    project.write("look.sh", look)
    done = project.play(WHO.replace("command: id -un", "shell: \"{{ lookup('file', 'look.sh') }}\""), "-v")
    assert "user::rw-\\nuser:taker:r--\\ngroup::---\\nmask::r--\\nother::---" in done.stdout


def test_a_faulty_plugin_fails_its_own_hosts(project, server, user, inventory):
    write_plugin(project, "good")
    write_plugin(project, "hangs", first="__import__('time').sleep(1000)")
    write_plugin(project, "crashes", first="__import__('os')._exit(1)")
    write_plugin(project, "leaks", first="cmd = f'PASSWORD={self.get_option(\"become_pass\")} {cmd}'")
    project.write("become_plugins/needy.py", "import a_library_that_is_absent")
    failures = {
        "hangs": "hangs' has not answered for 5 seconds",
        "crashes": "crashes' crashed",
        "leaks": "would put the password on a command line",
        "needy": "a_library_that_is_absent",
        "runas": "Windows hosts are not supported",
    }
    hosts = {name: server.variables(user, ansible_become_method=name) for name in ("good", *failures)}
    hosts["hangs"]["callboard_silence_timeout"] = 5
    inventory(**hosts)
    done = project.play(WHO, "-e", "ansible_become_password=right-pw")
    assert [host for host, counts in recap(done.stdout).items() if counts["ok"]] == ["good"]
    for host, words in failures.items():
        assert any(line.startswith(f"fatal: [{host}]") and words in line for line in done.stdout.splitlines()), host
