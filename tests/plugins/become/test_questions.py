"""PAM's other questions, and the programs and shells that ask or start in ways of their own."""

import gettext
import itertools
import shutil
from pathlib import Path

import pytest

from callboard.core.errors import CallboardError
from callboard.core.questions import QuestionKind
from callboard.core.transport.expiry import demands_new_password
from support.privileges import unavailable
from support.target import Answers, make_target, shell

_numbers = itertools.count()
PASSWORD = "@include common-auth"


@pytest.fixture(scope="module")
def server(machine):
    return machine.start_sshd()


@pytest.fixture
def user(machine):
    return machine.add_user(f"user{next(_numbers)}", "right-pw", sudo="password")


def become(pool, server, login, answers=None, **options):
    variables = {f"ansible_become_{name}": value for name, value in options.items()}
    return make_target(pool, server.variables(login, ansible_become=True, **variables), answers=answers)


def who(target, raw):
    return target.raw("id -un").stdout.decode().strip() if raw else shell(target, "id -un")


def program(machine, name):
    """sudo-rs and su-rs are tested where they are on PATH."""
    return machine.install_setuid(shutil.which(name), name.removesuffix("-rs")) if name.endswith("-rs") else name


@pytest.mark.parametrize("raw", [False, True], ids=["agent", "raw"])
def test_a_code_is_asked_for_in_the_hosts_words(raw, server, machine, user, pool):
    check, codes = machine.code_check(user)
    machine.set_sudo_pam(user, PASSWORD, check)
    answers = Answers(codes[0])
    assert who(become(pool, server, user, answers, password="right-pw"), raw) == "root"
    assert [(asked.kind, asked.words) for asked in answers.asked] == [
        (QuestionKind.BECOME, ""),
        (QuestionKind.HOST_PROMPT, f"One-time password (OATH) for `{user}':"),
    ]
    assert answers.verdicts == [("right-pw", "accepted"), (codes[0], "accepted")]


def test_what_leads_up_to_a_question_is_shown_with_it(server, machine, user, pool):
    check, codes = machine.code_check(user)
    machine.write("/etc/lecture", "Look at your phone.\n")
    machine.set_sudo_pam(user, check, defaults=", lecture=always, lecture_file=/etc/lecture")
    answers = Answers(codes[0])
    assert shell(become(pool, server, user, answers), "id -un") == "root"
    assert answers.asked[0].words.startswith("Look at your phone.\nOne-time password")


def test_a_code_whose_words_sudoers_hides_is_not_taken_for_the_password(server, machine, user, pool):
    check, codes = machine.code_check(user)
    machine.set_sudo_pam(user, PASSWORD, check, defaults=", passprompt_override")
    answers = Answers("right-pw", "000000", "right-pw", codes[0])
    assert shell(become(pool, server, user, answers), "id -un") == "root"
    assert [asked.kind for asked in answers.asked] == [QuestionKind.BECOME, QuestionKind.HOST_PROMPT] * 2
    assert [verdict for _, verdict in answers.verdicts] == ["rejected"] * 2 + ["accepted"] * 2


@pytest.mark.parametrize("raw", [False, True], ids=["agent", "raw"])
@pytest.mark.parametrize("name", ["sudo", "su", "doas", "sudo-rs", "su-rs", "override"])
def test_an_expired_password_fails_and_stays_as_it_is(name, raw, server, machine, user, pool):
    if name == "override":
        machine.set_sudo_pam(user, PASSWORD, defaults=", passprompt_override")
        name = "sudo"
    machine.run(f"echo 'permit {user}' >>/etc/doas.conf")
    method = name.removesuffix("-rs")
    owner = machine.add_user(f"{user}x", "right-pw") if method == "su" else user
    options = {"method": method, "exe": program(machine, name), "user": owner if method == "su" else "root"}
    who(make_target(pool, server.variables(user)), raw)  # the login comes first, since sshd would refuse it too
    machine.run(f"chage -d 0 {owner}")
    before = machine.run("cat /etc/shadow")
    answers = Answers("right-pw", "right-pw", "guess-4711-a", "guess-4711-a")
    with pytest.raises(CallboardError, match="expired"):
        who(become(pool, server, user, answers, **options), raw)
    assert answers.verdicts == [("right-pw", "accepted")]
    assert machine.run("cat /etc/shadow") == before


def test_the_change_of_a_password_in_every_installed_language():
    paths = list(Path("/usr/share/locale").glob("*/LC_MESSAGES/Linux-PAM.mo"))
    if not paths:
        pytest.skip("Linux-PAM's translations are not installed")
    for path in paths:
        with path.open("rb") as file:
            translate = gettext.GNUTranslations(file).gettext
        assert demands_new_password(translate("Current password: ")), path
        assert not demands_new_password(translate("Password: ")), path
    assert not demands_new_password("Warning: your password will expire in 3 days.\nVerification code:")


def test_a_password_that_the_terminal_echoes_stays_out_of_the_output(server, machine, user, pool):
    """BusyBox's su prompts before it turns the echo off, and may lose that race."""
    machine.write("/var/machine/su", '#!/bin/sh\nprintf "Password: "; read given; shift; exec sh "$@"\n', "755")
    target = become(pool, server, user, Answers("right-pw"), method="su", exe="/var/machine/su")
    assert who(target, raw=True) == user


@pytest.mark.parametrize("raw", [False, True], ids=["agent", "raw"])
@pytest.mark.parametrize("name", ["busybox", "su-rs", "sudo-rs"])
def test_other_implementations(name, raw, server, machine, user, pool):
    if name == "busybox":
        exe = machine.install_setuid(shutil.which("busybox") or unavailable("needs busybox"), "su")
    else:
        exe = program(machine, name)
    other = machine.add_user(f"{user}x", "right-pw")
    method = Path(exe).name
    answers = Answers("typo", "right-pw")
    assert who(become(pool, server, user, answers, method=method, exe=exe, user=other), raw) == other
    assert answers.verdicts == [("typo", "rejected"), ("right-pw", "accepted")]
    owner = other if method == "su" else user
    assert {(asked.kind, asked.user) for asked in answers.asked} == {(QuestionKind.BECOME, owner)}


def test_a_code_behind_the_prompt_of_sudo_rs(server, machine, user, pool):
    exe = program(machine, "sudo-rs")
    check, codes = machine.code_check(user)
    usual = machine.run("cat /etc/pam.d/sudo")
    machine.write("/etc/pam.d/sudo", f"{usual}\n{check}\n")
    answers = Answers("right-pw", codes[0])
    try:
        assert shell(become(pool, server, user, answers, exe=exe), "id -un") == "root"
    finally:
        machine.write("/etc/pam.d/sudo", usual)
    assert answers.asked[1].words == f"One-time password (OATH) for `{user}':"


def test_asterisks_for_the_password_stay_out_of_raw(server, machine, pool):
    login = machine.add_user("starry", "right-pw", sudo="password", defaults="pwfeedback")
    assert become(pool, server, login, password="right-pw").raw("echo '**'").stdout == b"\r\n**\r\n"


@pytest.mark.parametrize("name", ["tcsh", "fish", "bash"])
def test_sudo_through_the_login_shell(name, server, machine, user, pool):
    other = machine.add_user(name, shell=shutil.which(name) or unavailable(f"needs {name}"))
    variables = server.variables(user, ansible_become=True, ansible_become_user=other, ansible_become_flags="-i")
    variables |= {"ansible_become_password": "right-pw"}
    assert shell(make_target(pool, variables), "pwd").endswith(f"/{name}")
    discovering = variables | {"ansible_python_interpreter": "auto"}
    assert shell(make_target(pool, discovering), "id -un", isolated=True) == name


def test_a_shell_that_fails_is_not_a_wrong_password(server, machine, user, pool):
    other = machine.add_user("broken")
    machine.write("/var/machine/home/broken/.profile", "echo 'Gone fishing' >&2; exit 1\n")
    answers = Answers("right-pw")
    with pytest.raises(CallboardError, match="Could not become broken with sudo: Gone fishing"):
        shell(become(pool, server, user, answers, user=other, flags="-i"), "true")
    assert answers.verdicts == [("right-pw", "untried")]
