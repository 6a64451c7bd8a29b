"""No task can tell that a become agent outlived its own."""

import itertools
import json
import os

import pytest

from support.cli import recap
from support.target import Answers, make_target, probe, shell

UIDS = itertools.count(100_000 + os.getpid() * 100)


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", sudo="nopasswd")
    return machine.start_sshd()


@pytest.fixture
def target_as(server, pool):
    def make(user=None, *, host="web", task_of="web", **more):
        become = {"ansible_become": True, "ansible_become_user": user} if user else {}
        answers = Answers()
        answers.host = task_of
        return make_target(pool, server.variables("ann", **become, **more), host=host, answers=answers)

    return make


def add_user(machine, name):
    """Test machines see each other's processes, so its uid must be no other test's."""
    machine.run(f"useradd -lm -b /var/machine/home -u {next(UIDS)} -g users {name}")
    return name


def pid(target):
    return probe(target, "identity")["pid"]


@pytest.mark.parametrize("onlooker", ["login", "root", "raw", "alias"])
def test_nothing_runs_as_the_user_of_an_earlier_task(onlooker, machine, target_as):
    user = add_user(machine, f"of{onlooker}")
    shell(target_as(user), "true", isolated=True)
    command = f"pgrep -cu {user}"
    if onlooker == "raw":
        assert target_as().raw(command).stdout == b"0\r\n"
    elif onlooker == "alias":
        assert shell(target_as(host="other", address="127.0.0.9"), command) == "0"
    else:
        assert shell(target_as("root" if onlooker == "root" else None), command) == "0"


def test_an_agent_leaves_no_fork_behind_however_soon_it_is_ended(machine, target_as):
    user = add_user(machine, "hasty")
    for _ in range(10):
        shell(target_as(user), "true", isolated=True)
        assert shell(target_as(), f"pgrep -cu {user}") == "0"


def test_an_agent_of_root_keeps_no_mount_busy(machine, target_as):
    machine.run("mkdir /var/data; mount -t tmpfs none /var/data")
    assert shell(target_as("root", ansible_sudo_chdir="/var/data"), "pwd") == "/var/data"
    assert shell(target_as("root"), "umount /var/data 2>&1 && echo done") == "done"


def test_a_run_of_tasks_keeps_its_agent_and_root_keeps_its_own(machine, target_as, pool):
    user = add_user(machine, "steady")
    root, first = pid(target_as("root")), pid(target_as(user))
    pool.end_task("web")
    shell(target_as(user), "echo userdel usermod", isolated=True)
    assert pid(target_as(user)) == first
    pid(target_as())
    assert pid(target_as("root")) == root


def test_a_task_keeps_its_agent_and_its_files_between_two_calls(machine, target_as, pool):
    user = add_user(machine, "midway")
    directory = probe(target_as(user), "temp_dir")
    onlooker = target_as("root", task_of="other")
    assert shell(onlooker, f"ls -d {directory}") == directory
    pool.end_task("web")
    assert shell(onlooker, f"pgrep -cu {user}") == "0"


def test_the_agents_of_other_workers_end_too(machine, server, project):
    user = add_user(machine, "shared")
    hosts = {name: server.variables("ann", address=f"127.0.0.{n}") for n, name in enumerate("ab", 2)}
    as_user = {"command": "true", "become_user": user}
    plays = [
        {"hosts": "a,b", "tasks": [as_user | {"when": "inventory_hostname == 'a'"}]},
        {"hosts": "b", "tasks": [{"shell": f"! pgrep -u {user}", "delegate_to": "a"}]},
        {"hosts": "a,b", "tasks": [as_user | {"delegate_to": "a"}]},
        {"hosts": "a", "tasks": [{"user": {"name": user, "state": "absent"}}]},
    ]
    project.write("hosts.json", json.dumps({"all": {"hosts": hosts}}))
    project.write("site.yml", json.dumps([play | {"gather_facts": False, "become": True} for play in plays]))
    done = project.run("-i", "hosts.json", "--workers=2", "site.yml")
    assert done.returncode == 0, done.stdout
    assert recap(done.stdout)["a"]["changed"] == 3
