import socket
import subprocess
import sys
from collections import deque
from pathlib import Path

import pytest

from callboard.core.errors import UnreachableError
from callboard.core.questions import QuestionKind
from callboard.core.settings import Settings
from callboard.core.transport.process import Process
from callboard.plugins.connection.ssh.askpass import askpass
from callboard.plugins.connection.ssh.command_line import CommandLine
from callboard.plugins.connection.ssh.prompts import classify
from support.cli import wait_until
from support.fido import make_token
from support.target import Answers, make_context, make_target, shell


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", "ann-pw")
    machine.add_user("gate", "gate-pw")
    return machine.start_sshd(KbdInteractiveAuthentication="yes")


def who(pool, variables, answers=None):
    return shell(make_target(pool, variables, answers=answers), "id -un")


@pytest.mark.parametrize("method", ["password", "keyboard-interactive"])
def test_each_wrong_password_is_tried_once(method, server, machine, pool):
    before = len(machine.attempts())
    answers = Answers("1", "2", "3", "ann-pw")
    assert (
        who(pool, server.variables("ann", key=False, options=f"-o PreferredAuthentications={method}"), answers) == "ann"
    )
    assert [verdict for _, verdict in answers.verdicts] == ["rejected"] * 3 + ["accepted"]
    assert len(machine.attempts()) - before == 4


def test_declining_sends_no_password(server, machine, pool):
    before = machine.attempts()
    with pytest.raises(UnreachableError, match="Nobody answered"):
        who(pool, server.variables("ann", key=False))
    assert who(pool, server.variables("ann")) == "ann"
    assert machine.attempts() == before


def test_a_passphrase(server, machine, pool):
    key = machine.make_key("locked", "open sesame")
    answers = Answers("1", "2", "3", "open sesame")
    assert who(pool, server.variables("ann", key=key), answers) == "ann"
    assert [verdict for _, verdict in answers.verdicts] == ["rejected"] * 3 + ["accepted"]
    assert {(asked.kind, asked.subject) for asked in answers.asked} == {(QuestionKind.PASSPHRASE, str(key))}


def test_without_a_passphrase_the_next_key_is_tried(server, machine, pool):
    variables = server.variables("ann", key=machine.make_key("shut", "unknown"), options=f"-i {machine.key}")
    answers = Answers()
    assert who(pool, variables, answers) == "ann"
    assert len(answers.asked) == 1


def test_a_key_given_as_text(server, machine, pool):
    assert who(pool, server.variables("ann", key=False, ansible_private_key=machine.key.read_text())) == "ann"
    assert not any(b"PRIVATE" in path.read_bytes() for path in Path(askpass().directory).iterdir() if path.is_file())


def test_a_new_host_key_is_asked_about_and_a_changed_one_is_not(server, machine, pool):
    variables = server.variables("ann", trusted=False)
    answers = Answers("yes")
    assert who(pool, variables, answers) == "ann"
    listed = subprocess.check_output(["ssh-keygen", "-lf", machine.path / "host_key.pub"], text=True)
    assert [(asked.kind, asked.fingerprint) for asked in answers.asked] == [(QuestionKind.HOST_KEY, listed.split()[1])]
    pool.reset("web")
    other = machine.make_key("other").with_suffix(".pub").read_text()
    machine.known_hosts.write_text(f"[127.0.0.1]:{server.port} {other}")
    with pytest.raises(UnreachableError, match=r"host key of 127\.0\.0\.1 has changed"):
        who(pool, variables, answers)
    assert len(answers.asked) == 1


def test_a_jump_host_does_not_get_the_hosts_password(server, pool):
    options = f"-J gate@127.0.0.2:{server.port}"
    answers = Answers("gate-pw")
    assert who(pool, server.variables("ann", key=False, options=options, ansible_password="ann-pw"), answers) == "ann"
    assert [(asked.user, asked.subject) for asked in answers.asked] == [("gate", "127.0.0.2"), ("ann", "127.0.0.1")]
    assert answers.verdicts == [("gate-pw", "accepted"), ("ann-pw", "accepted")]


def test_a_refusal_behind_a_jump_host_is_no_fault_of_its_password(server, machine, pool):
    keys_only = machine.start_sshd(PasswordAuthentication="no")
    answers = Answers("gate-pw")
    with pytest.raises(UnreachableError, match=r"ann@127\.0\.0\.1: Permission denied"):
        who(pool, keys_only.variables("ann", key=False, options=f"-J gate@127.0.0.2:{server.port}"), answers)
    assert answers.verdicts == [("gate-pw", "accepted")]


def test_a_waiting_login_is_ended_and_made_again_with_the_answer(server, machine, pool):
    watched = machine.start_sshd()

    def slowly():
        wait_until(lambda: "Connection closed by authenticating user" in watched.log(), "the login to be ended")
        return "ann-pw"

    answers = Answers(slowly)
    assert who(pool, watched.variables("ann", key=False), answers) == "ann"
    assert answers.verdicts == [("ann-pw", "accepted")]


def test_an_answer_outlives_sshds_patience(server, machine, pool):
    impatient = machine.start_sshd(LoginGraceTime=4)

    def slowly():
        wait_until(lambda: machine.run(f"ss -Htn state close-wait dport = :{impatient.port}"), "sshd to hang up")
        return "ann-pw"

    answers = Answers(slowly)
    answers.is_question_open = lambda: False
    assert who(pool, impatient.variables("ann", key=False), answers) == "ann"
    assert answers.verdicts == [("ann-pw", "untried"), ("ann-pw", "accepted")]


def test_one_key_for_the_jump_host_and_the_host(server, machine, pool, shared):
    key = machine.make_key("twice", "open sesame")
    (shared / "config").write_text(f"IdentityFile {key}\n{machine.ssh_config.read_text()}")
    variables = server.variables("ann", key=False, options=f"-J gate@127.0.0.2:{server.port}")
    answers = Answers("open sesame", "open sesame")
    assert who(pool, variables | {"ansible_ssh_extra_args": f"-F {shared}/config"}, answers) == "ann"
    assert answers.verdicts == [("open sesame", "accepted")] * 2


def test_a_wrong_password_after_a_code_is_not_taken_as_right(server, machine, pool):
    check, codes = machine.code_check("ann")
    pam = f"{check}\nauth required pam_unix.so nodelay"
    coded = machine.start_sshd(pam=pam, KbdInteractiveAuthentication="yes", PasswordAuthentication="no")
    answers = Answers(codes[0], "typo", codes[1], "ann-pw")
    assert who(pool, coded.variables("ann", key=False), answers) == "ann"
    assert [verdict for _, verdict in answers.verdicts] == ["rejected"] * 2 + ["accepted"] * 2


def test_an_expired_password_is_not_changed(server, machine, pool):
    machine.run(f"chage -d 0 {machine.add_user('old', 'old-pw')}")
    answers = Answers("old-pw", "old-pw")
    with pytest.raises(UnreachableError, match="expired"):
        who(pool, server.variables("old", key=False), answers)
    assert answers.verdicts == [("old-pw", "accepted")]


@pytest.mark.parametrize("quiet", ["-o LogLevel=QUIET", "-q"])
def test_a_quiet_ssh_still_tells_of_a_wrong_password(quiet, server, pool):
    options = f"{quiet} -o NumberOfPasswordPrompts=1 -o PreferredAuthentications=password"
    answers = Answers("ann-pw")
    assert who(pool, server.variables("ann", key=False, options=options, ansible_password="typo"), answers) == "ann"
    assert answers.verdicts == [("typo", "rejected"), ("ann-pw", "accepted")]


def test_a_fido_keys_pin(server, machine, pool, shared, monkeypatch):
    key, helper = make_token(shared, pin="4711")
    machine.authorize(key)
    monkeypatch.setenv("SSH_SK_HELPER", str(helper))
    answers = Answers("0000", "4711")
    assert who(pool, server.variables("ann", key=key, ansible_private_key_passphrase="no pin"), answers) == "ann"
    assert answers.verdicts == [("0000", "rejected"), ("4711", "accepted")]
    assert {(asked.kind, asked.method, asked.subject) for asked in answers.asked} == {
        (QuestionKind.PASSPHRASE, "PIN", str(key))
    }


@pytest.mark.parametrize("raw_first", [False, True])
def test_the_first_of_a_hosts_two_logins_forwards_its_ports(raw_first, server, machine, pool):
    port = 2100 + raw_first
    options = f"-o ExitOnForwardFailure=yes -L 127.0.0.1:{port}:127.0.0.1:{server.port}"
    target = make_target(pool, server.variables("ann", options=options), host=f"web{port}")
    steps = [lambda: shell(target, "id -un"), lambda: target.raw("id -un").stdout.decode().strip()]
    for step in reversed(steps) if raw_first else steps:
        assert step() == "ann"
        assert machine.run(f"ss -Hltn sport = :{port}")


TURN_AWAY_TWICE = """#!/bin/sh
echo >>"$0.runs"
[ "$(wc -l <"$0.runs")" -gt 2 ] && exec ssh -F {config} -i {key} -p {port} -W 127.0.0.1:{port} gate@127.0.0.1
read -r version
"""


def test_a_login_that_is_closed_without_a_reset_is_tried_again(server, machine, pool, shared):
    """A relay, such as a jump host, shows MaxStartups so."""
    relay = shared / "relay"
    relay.write_text(TURN_AWAY_TWICE.format(config=machine.ssh_config, key=machine.key, port=server.port))
    relay.chmod(0o755)
    assert who(pool, server.variables("ann", options=f"-o ProxyCommand={relay}")) == "ann"
    assert (shared / "relay.runs").read_text() == "\n" * 3


def test_a_jump_host_that_refuses_us_is_tried_once(server, machine, pool):
    keys_only = machine.start_sshd(PasswordAuthentication="no")
    with pytest.raises(UnreachableError, match="Permission denied"):
        who(pool, server.variables("ann", options=f"-J gate@127.0.0.2:{keys_only.port}"))
    assert keys_only.log().count("Connection closed by authenticating user") <= 1


def test_logins_that_our_own_prompts_crowd_out_wait_their_turn(server, machine, pool, background, tmp_path):
    narrow = machine.start_sshd(MaxStartups=2)
    ssh = tmp_path / "ssh"
    ssh.write_text(f'#!/bin/sh\ncase $1 in -G) ;; *) echo >>{tmp_path}/logins ;; esac\nexec {machine.ssh} "$@"\n')
    ssh.chmod(0o755)

    def slowly():
        wait_until(lambda: "MaxStartups" in narrow.log())
        wait_until(lambda: len((tmp_path / "logins").read_text()) > len(targets), "a login to be tried again")
        return "ann-pw"

    variables = narrow.variables("ann", key=False, ansible_ssh_executable=str(ssh))
    targets = [make_target(pool, variables, host=host, answers=Answers(slowly)) for host in "abcd"]
    assert {call.result(90) for call in [background(shell, target, "id -un") for target in targets]} == {"ann"}


def test_askpass_answers_only_our_own_ssh(server, pool):
    def answer_after_another_has_asked():
        program = askpass().environment()["SSH_ASKPASS"]
        other = subprocess.run([program, "ann@127.0.0.1's password: "], capture_output=True, start_new_session=True)
        assert (other.returncode, other.stdout) == (1, b"")
        return "ann-pw"

    answers = Answers(answer_after_another_has_asked)
    assert who(pool, server.variables("ann", key=False), answers) == "ann"
    assert len(answers.asked) == 1
    assert Path(askpass().directory).stat().st_mode & 0o077 == 0


SAY_NOTHING = """
import socket, sys
channel = socket.socket(socket.AF_UNIX)
channel.connect(sys.argv[1])
channel.shutdown(socket.SHUT_WR)
channel.recv(1)
"""


def test_an_askpass_that_ends_before_its_first_word_is_no_question():
    prompts = deque()
    command = [sys.executable, "-c", SAY_NOTHING, f"{askpass().directory}/socket"]
    process = askpass().start(lambda: Process(command), prompts)
    wait_until(lambda: prompts or process.ended.is_set())
    askpass().release(process)
    assert not prompts


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("(ann@web) Password: ", "ssh_password"),
        ("(ann@corp@web) Password for ann@corp: ", "ssh_password"),
        ("(ann@web) Verification code: ", "host_prompt"),
        ("(ann@web) One-time password (OATH) for `ann': ", "host_prompt"),
        ("(ann@web) New password: ", "host_prompt"),
        ("(ann@web) Enter passphrase for key '/home/ann/.ssh/id_rsa': ", "host_prompt"),
        ("(ann@web) x) (ann@vault's password: ", "host_prompt"),
    ],
)
def test_a_servers_words_are_its_own(text, kind):
    question = classify(text, "web")
    assert (question.kind, question.subject) == (kind, "web")


def test_a_closed_port_is_unreachable_after_its_retries(pool, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        ssh = tmp_path / "ssh"
        ssh.write_text(f'#!/bin/sh\necho >>{tmp_path}/runs\nexec ssh -F /dev/null "$@"\n')
        ssh.chmod(0o755)
        variables = {"ansible_host": "127.0.0.1", "ansible_port": closed.getsockname()[1], "ansible_ssh_retries": 1}
        with pytest.raises(UnreachableError, match=r"Failed to connect to the host via ssh: .*Connection refused"):
            who(pool, variables | {"ansible_ssh_executable": str(ssh)})
    assert (tmp_path / "runs").read_text() == "\n\n"


@pytest.mark.parametrize("name", ["ansible_host", "ansible_user"])
@pytest.mark.parametrize("value", ["-oProxyCommand=id", "a;id", "$(id)", "`id`", "a\nProxyCommand id", 'a" -v'])
def test_names_never_reach_ssh_as_options_or_code(name, value):
    with pytest.raises(UnreachableError, match="ssh was not run"):
        CommandLine(make_context({name: value}))


def test_ssh_understands_the_options_in_ansibles_order():
    variables = {
        "ansible_host": "::1",
        "ansible_user": "CORP\\ann lee",
        "ansible_port": 2022,
        "ansible_ssh_private_key_file": '/keys/my "key"',
        "ansible_host_key_checking": "no",
        "ansible_ssh_common_args": "-F /dev/null -o Port=1 -o ServerAliveInterval=7",
    }
    settings = Settings(ini={("ssh_connection", "ssh_args"): "-o ForwardAgent=yes", ("ssh_connection", "timeout"): "3"})
    argv = CommandLine(make_context(variables, settings=settings)).build(first=("-G",))
    assert set(subprocess.check_output(argv, text=True, stdin=subprocess.DEVNULL).splitlines()) >= {
        *("hostname ::1", "user CORP\\ann lee", "port 2022", 'identityfile /keys/my "key"', "forwardagent yes"),
        *("stricthostkeychecking false", "serveraliveinterval 7", "connecttimeout 3", "controlmaster false"),
    }


ASK_ONCE = """
from collections import deque
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.transport.process import Process
from callboard.plugins.connection.ssh.askpass import askpass

prompts = deque()
asker = askpass().start(lambda: Process([askpass().environment()["SSH_ASKPASS"], "Well?"]), prompts)
asker.read(Cancellation())
prompts[0].reply(prompts[0].text + " Yes")
print(asker.read(Cancellation())[1].decode())
"""


NOEXEC = (
    "for d in /tmp /var/tmp /dev/shm; do mount --bind $d $d; mount -o remount,bind,noexec $d; done; "
    f"mount --bind {sys.prefix} {sys.prefix}; mount -o remount,bind,exec {sys.prefix}"  # it may be under /tmp
)
FULL = "mount -t tmpfs -o size=4k full /tmp; head -c 4096 /dev/zero >/tmp/filler"


@pytest.mark.parametrize("fault", [NOEXEC, FULL], ids=["noexec", "full"])
def test_askpass_runs_though_tmp_cannot_hold_a_program(machine, fault):
    if fault is FULL and __file__.startswith("/tmp/"):
        pytest.skip("the checkout would be hidden")
    said = machine.run(f"unshare --mount sh -ec '{fault}; cd /tmp; {sys.executable} -'", ASK_ONCE)
    assert said.strip() == "Well? Yes"
