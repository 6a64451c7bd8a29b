import io
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from callboard.core.errors import CallboardError, CancelledError, UnreachableError
from callboard.core.runtime.cancellation import Cancellation
from support.cli import wait_until
from support.sshd import PATH
from support.target import is_alive, make_target, probe, read_pids, shell


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", "ann-pw", sudo="nopasswd")
    machine.add_user("bob", "pw")
    return machine.start_sshd()


def sshd_of(pid):
    """The server's process for the login that `pid` belongs to."""
    while not Path(f"/proc/{pid}/comm").read_text().startswith("sshd"):
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1])
    return pid


@pytest.mark.parametrize("become", [False, True])
def test_a_cut_link_is_unreachable_and_the_task_is_not_sent_again(become, server, pool, shared, background):
    target = make_target(pool, server.variables("ann", ansible_become=become, ansible_ssh_retries=3))
    call = background(shell, target, f"echo $$ >>{shared}/pids; sleep 300", isolated=become)
    [pid] = read_pids(shared / "pids")
    os.kill(sshd_of(pid), signal.SIGKILL)
    with pytest.raises(UnreachableError, match="connection was lost"):
        call.result(60)
    wait_until(lambda: not is_alive(pid))
    assert shell(target, f"cat {shared}/pids") == str(pid)


def test_a_link_that_closed_between_tasks_is_made_again(server, pool):
    target = make_target(pool, server.variables("ann", ansible_become=True))
    os.kill(sshd_of(probe(target, "identity")["pid"]), signal.SIGKILL)
    [connection] = pool.connections()
    wait_until(lambda: all(agent.link.error for agent in connection.agents._open))
    assert shell(target, "id -un") == "root"


def test_a_silent_host_is_noticed_and_a_quiet_command_is_left_alone(server, pool):
    target = make_target(pool, server.variables("ann", callboard_silence_timeout=3))
    agent = int(shell(target, "sleep 4; echo $PPID"))

    def upload():
        os.kill(agent, signal.SIGSTOP)
        return io.BytesIO(os.urandom(10_000_000))

    try:
        with pytest.raises(UnreachableError, match="sent nothing for 3 seconds"):
            probe(target, "digest", options={"upload": upload})
    finally:
        os.kill(agent, signal.SIGCONT)


def test_a_banner_and_a_noisy_shell(server, machine, pool):
    machine.add_user("loud", sudo="nopasswd", shell="/bin/bash")
    machine.write("/var/machine/home/loud/.bashrc", "printf 'Password: \\377\\0'; echo welcome >&2\n")
    machine.write("/etc/banner", "Keep out!\n" * 500)
    variables = machine.start_sshd(Banner="/etc/banner").variables("loud", options="-tt")
    assert shell(make_target(pool, variables), "id -un") == "loud"
    assert shell(make_target(pool, variables | {"ansible_become": True}), "id -un") == "root"


@pytest.mark.parametrize("name", ["tcsh", "fish", "zsh"])
def test_other_login_shells(name, server, machine, pool):
    program = shutil.which(name, path=PATH) or pytest.skip(f"needs {name}")
    assert shell(make_target(pool, server.variables(machine.add_user(name, shell=program))), "id -un") == name


def test_without_python_only_raw_works(server, pool):
    variables = server.variables("ann", ansible_interpreter_python_fallback=["python9"])
    target = make_target(pool, variables | {"ansible_python_interpreter": "auto"})
    with pytest.raises(CallboardError, match=r"No Python interpreter was found.*python9") as caught:
        shell(target, "true")
    assert not isinstance(caught.value, UnreachableError)
    logins = server.logins()
    done = target.raw("echo out; echo err >&2; exit 3")
    assert (done.rc, done.stdout, done.stderr) == (3, b"out\r\nerr\r\n", b"Shared connection to 127.0.0.1 closed.\r\n")
    assert target.raw("echo $0", executable="/bin/bash").stdout == b"/bin/bash\r\n"
    assert server.logins() == logins + 1


SU = {"ansible_become": True, "ansible_become_method": "su", "ansible_become_user": "bob", "ansible_become_pass": "pw"}
NO_TTY = {"ansible_ssh_use_tty": False}
RAW_WAYS = {
    "tty": {},
    "no-tty": NO_TTY,
    "su": SU,
    "su-no-tty": SU | NO_TTY,
    "sudo-i-no-tty": {"ansible_become": True, "ansible_become_flags": "-i"} | NO_TTY,
}


@pytest.mark.parametrize("way", RAW_WAYS)
def test_cancelling_raw_ends_the_command_and_no_daemon(way, server, pool, shared, background):
    cancellation = Cancellation()
    target = make_target(pool, server.variables("ann", **RAW_WAYS[way]), cancellation=cancellation)
    done = target.raw(f"trap '' HUP; [ -t 0 ] || cat; sleep 300 >&- 2>&- & jobs -p >{shared}/daemon; exit 3")
    assert (done.rc, done.stdout.strip()) == (3, b"")
    call = background(target.raw, f"sleep 300 & jobs -p >{shared}/pids; wait")
    [pid] = read_pids(shared / "pids")
    cancellation.cancel("enough")
    assert isinstance(call.exception(60), CancelledError)
    wait_until(lambda: not is_alive(pid))
    assert is_alive(read_pids(shared / "daemon")[0])


def test_raw_without_a_terminal_reaches_another_kind_of_shell_as_written(server, machine, pool):
    machine.write("/etc/switch", '#!/bin/sh\necho "got: $2"\n', "755")
    target = make_target(pool, server.variables(machine.add_user("admin", shell="/etc/switch"), **NO_TTY))
    assert target.raw("show version").stdout == b"got: show version\n"


@pytest.mark.parametrize("option", ["ro", "noexec"])
def test_an_unusable_temporary_directory_is_passed_over(option, server, machine, pool):
    machine.run(f"mkdir /var/{option}; mount -t tmpfs -o {option} none /var/{option}")
    target = make_target(pool, server.variables("ann", ansible_remote_tmp=f"/var/{option}/tmp"))
    directory = probe(target, "temp_dir")
    assert shell(target, f"cp /bin/echo {directory} && {directory}/echo ran") == "ran"


def descendants(pid):
    children = [int(n) for task in Path(f"/proc/{pid}/task").glob("*/children") for n in task.read_text().split()]
    return [found for child in children for found in (child, *descendants(child))]


@pytest.mark.parametrize("victim", ["controller", "worker"])
def test_after_sigkill_only_daemons_are_left(victim, server, machine, project, shared):
    hosts = {
        "plain": server.variables("ann"),
        "rooted": server.variables("ann", ansible_become=True),
        "bare": server.variables("ann"),
        "bare-su": server.variables("ann", **SU),
        "bare-no-tty": server.variables("ann", **NO_TTY),
        "here": {"ansible_connection": "local"},
    }
    project.write("hosts.json", json.dumps({"all": {"hosts": hosts}}))
    (shared / "pids").touch(0o666)
    (shared / "pids").chmod(0o666)
    project.write(
        "site.yml",
        f"""
        - hosts: all
          gather_facts: false
          strategy: free
          tasks:
            - shell: sleep 300 >/dev/null 2>&1 & echo $! >{shared}/daemon
              when: inventory_hostname == 'plain'
            - raw: echo $$ >>{shared}/pids; exec sleep 300
              when: inventory_hostname.startswith('bare')
            - shell: echo $$ $PPID >>{shared}/pids; exec sleep 300
        """,
    )
    with project.start("-i", "hosts.json", "--workers", "1", "--forks", "6", "site.yml") as run:
        try:
            remote = read_pids(shared / "pids", 9)
            ours = descendants(run.pid)
            ssh = next(pid for pid in ours if Path(f"/proc/{pid}/comm").read_text() == "ssh\n")
            worker = int(Path(f"/proc/{ssh}/stat").read_text().rpartition(") ")[2].split()[1])
            os.kill(run.pid if victim == "controller" else worker, signal.SIGKILL)
            wait_until(lambda: not any(map(is_alive, remote + ours)), "everything to end")
        finally:
            run.kill()
    assert is_alive(read_pids(shared / "daemon")[0])
