"""What a real ssh asks: passwords, passphrases, codes and host keys."""

import re

import pytest

from support.fleet import outcomes
from support.terminal import ENTER, ESCAPE

RIGHT, OTHER, TYPO = "right-password", "other-password", "mistyped-password"
INTERACTIVE = {"PasswordAuthentication": "no", "KbdInteractiveAuthentication": "yes"}


def one_then_the_rest(fleet):
    fleet.write({"ping": None, "when": "inventory_hostname == 'one'"}, {"ping": None})


@pytest.mark.parametrize("config", [{}, INTERACTIVE], ids=["password", "keyboard-interactive"])
def test_a_declined_a_wrong_and_a_right_password(fleet, config):
    user = fleet.user(RIGHT)
    fleet.add(["one", "two", "three"], user, fleet.machine.start_sshd(**config), key=False)
    one_then_the_rest(fleet)
    with fleet.plain() as terminal:
        terminal.answer(f"ssh password for {user} on .*one: ", ESCAPE)
        terminal.answer("ssh password for .*: ", TYPO + ENTER)
        assert "rejected" in terminal.answer("ssh password for .*: ", RIGHT + ENTER)
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == {"one": "unreachable", "two": "ok", "three": "ok"}
    assert fleet.attempts(user) == 3


def test_there_is_no_end_to_the_tries_that_an_operator_gets(fleet):
    user = fleet.user(RIGHT)
    fleet.add("a", user, key=False)
    with fleet.plain("-k") as terminal:
        for number in range(4):
            shown = terminal.answer("ssh password for .*: ", f"{TYPO}{number}" + ENTER)
        assert "lock the account" in shown
        terminal.answer("ssh password for .*: ", RIGHT + ENTER)
        assert terminal.finish() == 0
    assert fleet.attempts(user) == 5


def test_a_declined_a_wrong_and_a_right_passphrase(fleet):
    fleet.add(["one", "two", "three"], fleet.user(), key=fleet.machine.make_key("locked", RIGHT))
    one_then_the_rest(fleet)
    with fleet.plain() as terminal:
        terminal.answer("passphrase for .*locked: ", ESCAPE)
        terminal.answer("passphrase for .*locked: ", TYPO + ENTER)
        assert "rejected" in terminal.answer("passphrase for .*locked: ", RIGHT + ENTER)
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == {"one": "unreachable", "two": "ok", "three": "ok"}


def server_that_wants_a_code(fleet):
    """After the password, the stock pam_stress asks a second question, and the check that follows wants 424242."""
    check = fleet.machine.password_check("424242").partition("\n")[2]
    return fleet.machine.start_sshd(pam=f"@include common-auth\nauth required pam_stress.so\n{check}", **INTERACTIVE)


def test_a_one_time_code_is_asked_for_each_login_in_the_hosts_words(fleet):
    user = fleet.user(RIGHT)
    fleet.add(["one", "two", "three"], user, server_that_wants_a_code(fleet), key=False)
    fleet.write({"ping": None}, serial=1, max_fail_percentage=100)
    with fleet.plain() as terminal:
        terminal.answer("ssh password for .*one: ", RIGHT + ENTER)
        terminal.answer("question from .*one: ", "111111" + ENTER)
        # The host does not say which was wrong, so the same password may be typed again.
        assert "rejected" in terminal.answer("ssh password for .*one: ", RIGHT + ENTER)
        assert "says: STRESS" in terminal.answer("question from .*one: ", "424242" + ENTER)
        terminal.answer("question from .*two: ", "111111" + ENTER)
        assert "rejected" in terminal.answer("question from .*two: ", "424242" + ENTER)
        terminal.answer("question from .*three: ", ESCAPE)
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == {"one": "ok", "two": "ok", "three": "unreachable"}
    assert b"424242" not in terminal.bytes


def test_a_jump_host_and_the_hosts_behind_it_each_get_their_own_password(fleet):
    outer, inner = fleet.user(OTHER), fleet.user(RIGHT)
    fleet.add("abc", inner, key=False, options=f"-J {outer}@127.0.0.99:{fleet.server.port}")
    with fleet.plain() as terminal:
        terminal.answer(f"ssh password for {outer} on 127.0.0.99.*: ", TYPO + ENTER)
        assert "rejected" in terminal.answer(f"ssh password for {outer} on 127.0.0.99.*: ", OTHER + ENTER)
        terminal.answer(f"ssh password for {inner} on .*: ", RIGHT + ENTER)
        assert terminal.finish() == 0
    assert (fleet.attempts(outer), fleet.attempts(inner)) == (4, 3)


def test_new_host_keys_are_listed_together(fleet):
    fleet.add("abcd", fleet.user(), trusted=False)
    with fleet.plain() as terminal:
        terminal.until(lambda: len(re.findall("fingerprint of .*SHA256:", terminal.text)) == 4)
        declined = re.findall(r"\[y\] accept (\w)", terminal.expect("accept all 4.*\n"))[-1]
        terminal.send("n")
        terminal.answer("accept all 3", "y")
        terminal.answer("accept all 2", "a")
        assert terminal.finish() == 4
    assert outcomes(terminal.recap) == dict.fromkeys("abcd", "ok") | {declined: "unreachable"}
    assert len(fleet.machine.known_hosts.read_text().splitlines()) == 3


def test_a_changed_host_key_is_never_offered(fleet):
    fleet.add("a", fleet.user(), trusted=False)
    fleet.machine.known_hosts.write_text("* " + fleet.machine.key.with_suffix(".pub").read_text().splitlines()[0])
    with fleet.plain() as terminal:
        assert terminal.finish() == 4
    assert "changed" in terminal.text.partition("PLAY RECAP")[0].replace('"changed"', "")
    assert "accept all" not in terminal.text


def test_questions_outlive_the_login_grace_time(fleet):
    user = fleet.user(RIGHT)
    server = fleet.machine.start_sshd(LoginGraceTime=2)
    fleet.add("a", user, server, key=False, trusted=False)
    with fleet.plain() as terminal:
        for prompt, keys in [("accept all", "y"), ("ssh password for .*: ", RIGHT + ENTER)]:
            terminal.expect(prompt)
            terminal.until(lambda: not fleet.machine.run(f"ss -Htn state established sport = {server.port}"))
            terminal.send(keys)
        assert terminal.finish() == 0
    assert terminal.text.count("ssh password") == terminal.text.count("fingerprint of") == 1
    assert fleet.attempts(user) == 1


def test_each_of_sshs_questions_on_the_screen(fleet):
    fleet.add(["new1", "new2"], fleet.user(), trusted=False)
    fleet.add(["locked"], fleet.user(), key=fleet.machine.make_key("locked-too", OTHER))
    fleet.add(["coded"], fleet.user(RIGHT), server_that_wants_a_code(fleet), key=False)
    fleet.write({"ping": None}, serial=[2, 1])
    with fleet.screen() as terminal:
        terminal.reply(r"(?s)SHA256:.*SHA256:", "a")
        terminal.reply("passphrase", OTHER + ENTER)
        terminal.reply("ssh password", RIGHT + ENTER)
        terminal.reply("question from", "424242" + ENTER)
        assert terminal.leave_screen() == 0
