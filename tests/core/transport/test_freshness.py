"""A persistent agent must give the results that a new process for each task would."""

import pytest

from support.target import make_target, probe, shell


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", sudo="nopasswd", shell="/bin/bash")
    machine.run("echo 'session required pam_env.so' >>/etc/pam.d/sudo")
    return machine.start_sshd()


@pytest.fixture
def target_as(server, pool):
    def make(user=None, **more):
        become = {"ansible_become": True, "ansible_become_user": user} if user else {}
        return make_target(pool, server.variables("ann", **become, **more))

    return make


@pytest.mark.parametrize("isolated", [False, True])
def test_a_become_user_has_a_new_group_at_once(isolated, machine, target_as):
    user = machine.add_user(f"joiner{isolated:d}")
    assert shell(target_as(user), "id -Gn", isolated=isolated) == user
    shell(target_as("root"), f"gpasswd -a {user} games")
    assert shell(target_as(user), "id -Gn", isolated=isolated) == f"{user} games"


def test_another_users_account_costs_no_restart(machine, target_as):
    before = probe(target_as("root"), "identity")["pid"]
    machine.add_user("stranger")
    assert probe(target_as("root"), "identity")["pid"] == before


@pytest.mark.parametrize("shares_a_master", [False, True])
def test_the_login_user_has_a_new_group_after_a_reset(shares_a_master, machine, target_as, pool, shared):
    group = f"late{shares_a_master:d}"
    master = {"ansible_ssh_args": "-o ControlMaster=auto -o ControlPersist=60", "ansible_control_path_dir": str(shared)}
    target = target_as(**master if shares_a_master else {})
    shell(target, f"sudo groupadd {group}; sudo gpasswd -a ann {group}")
    assert group not in shell(target, "id -Gn")
    assert len(list(shared.iterdir())) == shares_a_master
    pool.reset("web")
    assert group in shell(target, "id -Gn")


def test_a_plugin_can_retire_a_become_user(machine, target_as):
    shell(target_as(machine.add_user("first")), "true", isolated=True)
    assert machine.processes("first")
    target_as("root").retire_user("first")
    assert machine.processes("first") == {}


def test_become_sees_a_changed_environment_file(target_as):
    assert shell(target_as("root"), "echo $STAGE; echo STAGE=live >>/etc/environment") == ""
    assert shell(target_as("root"), "echo $STAGE") == "live"


def test_a_changed_start_up_file_is_read_without_a_new_login(server, target_as):
    shell(target_as(), "sed -i '1i export TOOL=ready' ~/.bashrc")
    logins = server.logins()
    assert shell(target_as(), "echo $TOOL") == shell(target_as(), "echo $TOOL", isolated=True) == "ready"
    assert server.logins() == logins


def test_a_login_shell_as_the_executable_reads_the_profile(target_as):
    target = target_as(ansible_shell_executable="/bin/bash -l")
    assert shell(target, "echo $PROFILE; echo export PROFILE=read >>~/.profile") == ""
    assert shell(target, "echo $PROFILE") == "read"


@pytest.mark.parametrize("user", [None, "root"])
def test_an_upgraded_python_is_used(user, target_as, shared):
    python = shared / "python"
    for version in ("old", "newer"):
        python.write_text(f'#!/bin/sh\nVERSION={version} exec /usr/bin/python3 "$@"\n')
        python.chmod(0o755)
        target = target_as(user, ansible_python_interpreter=str(python))
        assert shell(target, "echo $VERSION", isolated=True) == shell(target, "echo $VERSION") == version
