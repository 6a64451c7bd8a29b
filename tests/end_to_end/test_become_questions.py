"""Passwords for real sudo, su and doas, behind a real sshd."""

import json
import os
import re
import signal

import pytest

from callboard.core.vault import encrypt
from support.cli import recap
from support.fleet import outcomes
from support.terminal import CTRL_R, ENTER, ESCAPE, TAB

RIGHT, OTHER, TYPO = "right-pässword", "other-password", "mistyped-password"


@pytest.mark.parametrize("method", ["sudo", "su", "doas"])
def test_a_declined_a_wrong_and_a_right_answer(fleet, method):
    target = fleet.user(RIGHT if method == "su" else None)
    if method == "sudo":
        login = fleet.user(RIGHT, sudo="password", defaults="requiretty, use_pty")
    else:
        login = fleet.user(RIGHT if method == "doas" else None, doas=method == "doas")
    owner = target if method == "su" else login
    fleet.add(["one", "two", "three"], login, ansible_become_method=method)
    show = {"debug": {"msg": "I am {{ id.stdout }}"}}
    fleet.write(
        {"command": "true", "when": "inventory_hostname == 'one'"},
        {"command": "id -un", "register": "id"},
        show,
        become=True,
        become_user=target,
    )
    with fleet.plain() as terminal:
        terminal.answer(f"{method} password for {owner} on one: ", ESCAPE)
        terminal.answer(f"{method} password for {owner} on t.*: ", TYPO + ENTER)
        assert "rejected" in terminal.answer(f"{method} password for {owner} on t.*: ", RIGHT + ENTER)
        assert terminal.finish() == 2
    assert outcomes(terminal.recap) == {"one": "failed", "two": "ok", "three": "ok"}
    assert terminal.text.count(f"I am {target}") == 2 and f"No password for {method}" in terminal.text
    assert fleet.attempts(owner) == 3


@pytest.mark.parametrize("code_first", [False, True])
def test_a_code_is_never_remembered_as_the_password(fleet, code_first):
    user = fleet.user(RIGHT, sudo="password")
    check, codes = fleet.machine.code_check(user)
    password = fleet.machine.password_check(RIGHT) if not code_first else "auth required pam_unix.so nodelay"
    fleet.machine.set_sudo_pam(user, *([check, password] if code_first else [password, check]))
    fleet.add(["one", "two"], user)
    fleet.write({"command": "true"}, become=True, serial=1)
    with fleet.plain() as terminal:
        for code in ("000000", codes[0]):  # the host does not say which was wrong, so the password may be typed again
            steps = [("sudo password for .* on one: ", RIGHT), ("question from .*one: ", code)]
            for prompt, answer in reversed(steps) if code_first else steps:
                terminal.answer(prompt, answer + ENTER)
        assert "One-time password" in terminal.answer("question from .*two: ", codes[1] + ENTER)
        assert terminal.finish() == 0


def sudos_at_their_prompt(fleet, user):
    return sum("sudo" in command.split(" ")[0] for command in fleet.machine.processes(user).values())


def test_a_typo_with_twenty_hosts_is_one_attempt(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add([f"h{n}" for n in range(20)], user)
    with fleet.plain("-b", "-K", "-f", "20", "--workers", "2", "-vvvv") as terminal:
        terminal.answer("sudo password.*: ", TYPO + ENTER)
        terminal.expect(r"(?s)rejected.*sudo password[^\n]*: ")
        terminal.until(lambda: sudos_at_their_prompt(fleet, user) >= 20)
        assert fleet.attempts(user) == 1
        terminal.send(RIGHT + ENTER)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 21 and terminal.text.count("I am root") == 20
    states = re.findall(r"connection lock (\w+): pid \d+", terminal.text)
    assert sorted(states) == sorted(["waiting", "acquired", "released"] * 2)


def test_a_wrong_password_file_is_one_attempt_and_the_error_names_the_flag(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add("abc", user)
    fleet.add("v", fleet.user(OTHER, sudo="password"), ansible_become_password=OTHER)
    fleet.add("n", fleet.user(sudo="nopasswd"))
    done = fleet.unattended("-b", "--become-password-file", fleet.project.write("password", TYPO + "\n"))
    assert outcomes(recap(done.stdout)) == dict.fromkeys("abc", "failed") | dict.fromkeys("vn", "ok")
    assert "Incorrect sudo password" in done.stdout and "--become-password-file" in done.stdout
    assert fleet.attempts(user) == 1


def test_a_rejected_variable_is_asked_for(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add("a", user, ansible_become_pass=TYPO)
    with fleet.plain("-b") as terminal:
        assert "rejected" in terminal.answer("sudo password.*: ", RIGHT + ENTER)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 2


def with_an_odd_host(fleet):
    """One login. On `odd`, sudo is another PAM service, with a password of its own."""
    user = fleet.user(RIGHT, sudo="password")
    check = fleet.machine.password_check(OTHER)
    fleet.machine.write("/etc/pam.d/odd", f"{check}\naccount required pam_permit.so\nsession required pam_permit.so\n")
    fleet.machine.write("/etc/sudoers.d/odd", "Defaults>daemon pam_service=odd\n", "440")
    fleet.add(["first"], user)
    fleet.add(["odd"], user, ansible_become_user="daemon")
    fleet.add(["third", "fourth"], user)
    return user


def test_a_password_that_fails_elsewhere_is_held_back_until_the_operator_says_so(fleet):
    user = with_an_odd_host(fleet)
    fleet.write({"command": "true"}, become=True, serial=[1, 1, 2])
    with fleet.plain() as terminal:
        terminal.answer("on first: ", RIGHT + ENTER)
        shown = terminal.answer("on odd: ", OTHER + ENTER)
        assert "rejected" in shown and "lock the account" in shown
        assert "held back" in terminal.expect("on (third|fourth): ")
        assert fleet.attempts(user) == 3
        terminal.send(CTRL_R)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 5


def test_an_answer_for_one_host_costs_the_others_no_attempt(fleet):
    user = with_an_odd_host(fleet)
    fleet.write({"command": "true"}, become=True, serial=1)
    with fleet.plain("-l", "first,odd") as terminal:
        terminal.answer("on first: ", TAB)
        terminal.answer("For first only", RIGHT + ENTER)
        assert "rejected" not in terminal.answer("on odd: ", OTHER + ENTER)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 2


def test_a_killed_worker_takes_its_question_with_it(fleet):
    fleet.add("a", fleet.user(RIGHT, sudo="password"))
    fleet.write({"ping": None}, become=True)
    with fleet.screen("--json") as terminal:
        terminal.expect(r"\nsudo password.*: ")
        events = [json.loads(line) for line in terminal.text.splitlines() if line.startswith("{")]
        (worker,) = [event["pid"] for event in events if event["event"] == "worker_started"]
        os.kill(worker, signal.SIGKILL)
        assert terminal.finish() == 2
        assert '"withdrawn"' in terminal.text and terminal.is_restored


def test_a_question_outlives_sudos_patience(fleet):
    user = fleet.user(RIGHT, sudo="password", defaults="passwd_timeout=0.02")
    fleet.add("a", user)
    with fleet.plain("-b") as terminal:
        terminal.expect("sudo password.*: ")
        terminal.linger(2.5)
        terminal.send(RIGHT + ENTER)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 1 and terminal.text.count("sudo password") == 1


def test_ask_early_asks_for_everything_before_the_first_change(fleet):
    fleet.add("ab", fleet.user(RIGHT, sudo="password"))
    fleet.project.write(
        "vars.yml", "token: !vault |\n  " + encrypt(b"tok", b"vault-word").decode().replace("\n", "\n  ")
    )
    marker = fleet.project.path / "changed"
    fleet.write(
        {"command": f"touch {marker}", "delegate_to": "localhost"},
        {"command": "echo {{ token }}", "become": True},
        vars_files=["vars.yml"],
    )
    with fleet.plain("--ask-early") as terminal:
        for _ in range(2):
            shown = terminal.expect("(sudo|vault) password.*: ")
            assert not marker.exists()
            terminal.send(("vault-word" if shown.endswith("vault password: ") else RIGHT) + ENTER)
        assert terminal.finish() == 0
    assert marker.exists()


def test_no_prompt_fails_only_the_hosts_that_would_ask(fleet):
    fleet.add("a", fleet.user(RIGHT, sudo="password"))
    fleet.add("b", fleet.user(RIGHT), key=False)
    fleet.add("c", fleet.user(), trusted=False)
    fleet.add("d", fleet.user(sudo="nopasswd"))
    with fleet.plain("-b", "--no-prompt") as terminal:
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == {"a": "failed", "b": "unreachable", "c": "unreachable", "d": "ok"}
    for remedy in ("--become-password-file", "--connection-password-file", "known_hosts"):
        assert remedy in terminal.text
