"""Questions that stay open in front of a jump host, which may hold unfinished logins against us."""

import pytest

from support.fleet import outcomes
from support.terminal import ENTER, ESCAPE

RIGHT, TYPO = "right-password", "mistyped-password"
HOSTS = "abcdef"
FLAGS = ("--workers", "2", "-f", "6")
ENDED = "Connection closed by authenticating user"


def behind(fleet, jump_host, user, config=""):
    path = fleet.project.write("ssh_config", f"{config}\n{fleet.machine.ssh_config.read_text()}")
    options = f"-J {user}@127.0.0.99:{jump_host.port}"
    fleet.add(HOSTS, fleet.user(), options=options, ansible_ssh_extra_args=f"-F {path}")


def all_are_listed(terminal):
    terminal.until(lambda: f"{len(HOSTS)} hosts waiting" in terminal.text)


def test_one_login_meets_the_question_and_a_refusal_is_for_all(fleet):
    jump_host = fleet.machine.start_sshd(LogLevel="VERBOSE")
    behind(fleet, jump_host, fleet.user(RIGHT))
    with fleet.plain(*FLAGS) as terminal:
        all_are_listed(terminal)
        terminal.send(ESCAPE)
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == dict.fromkeys(HOSTS, "unreachable")
    assert jump_host.log().count("Connection from") == 1


@pytest.mark.parametrize("wrapped", [False, True])
def test_the_hosts_own_questions_keep_nobody_at_the_jump_host(fleet, wrapped):
    wrapper = fleet.project.write("wrapper", f'#!/bin/sh\n{fleet.machine.ssh} "$@"\nexit\n')
    wrapper.chmod(0o755)
    config = fleet.project.write(
        "ssh_config", f"IdentityFile {fleet.machine.key}\n{fleet.machine.ssh_config.read_text()}"
    )
    user = fleet.user()
    variables = {"ansible_ssh_extra_args": f"-F {config}"}
    if wrapped:
        variables["ansible_ssh_executable"] = str(wrapper)
    fleet.add("abc", user, trusted=False, options=f"-J {user}@127.0.0.99:{fleet.server.port}", **variables)
    with fleet.plain() as terminal:
        terminal.reply("accept all 3", "a")
        assert terminal.finish() == 0


def test_logins_take_turns_where_each_needs_a_code(fleet):
    user = fleet.user()
    check, codes = fleet.machine.code_check(user)
    config = {"PasswordAuthentication": "no", "KbdInteractiveAuthentication": "yes", "LogLevel": "VERBOSE"}
    jump_host = fleet.machine.start_sshd(pam=check, **config)
    behind(fleet, jump_host, user)
    with fleet.plain(*FLAGS, "-l", "a,b,c") as terminal:
        for count, code in enumerate(codes[:3]):
            terminal.expect("question from .*: ")
            assert jump_host.log().count("Connection from") - jump_host.log().count("Connection closed") <= count + 1
            terminal.send(code + ENTER)
        assert terminal.finish() == 0


@pytest.mark.parametrize("secret", ["passphrase", "ssh password"])
def test_a_late_answer_draws_no_ban(fleet, secret):
    jump_host = fleet.machine.start_current_sshd(LoginGraceTime=6)
    config = f"Host 127.0.0.99\nIdentityFile {fleet.machine.make_key(f'gate{jump_host.port}', RIGHT)}\nHost *"
    behind(fleet, jump_host, fleet.user(RIGHT), config if secret == "passphrase" else "")
    with fleet.plain(*FLAGS) as terminal:
        for count, answer in enumerate([TYPO, RIGHT], 1):
            terminal.expect(f"{secret} for .*: ")
            terminal.until(lambda: jump_host.log().count(ENDED) == count)  # noqa: B023
            terminal.send(answer + ENTER)
        assert terminal.finish() == 0
    assert "Timeout before authentication" not in jump_host.log()
    assert "drop connection" not in jump_host.log()


def test_a_ban_that_our_own_logins_drew_is_waited_out(fleet):
    server = fleet.machine.start_current_sshd(PerSourcePenalties="noauth:4 min:7")
    fleet.add("abc", fleet.user(RIGHT), server, key=False)
    with fleet.plain() as terminal:
        terminal.expect("ssh password for .*: ")
        terminal.until(lambda: server.log().count(ENDED) == 3)
        terminal.send(RIGHT + ENTER)
        assert terminal.finish() == 0
    assert "drop connection" in server.log()
