import gettext
from pathlib import Path

import pytest

from callboard.core.errors import CallboardError, UnansweredError
from callboard.core.questions import QuestionKind
from callboard.core.transport.handover import may_be_recorded
from callboard.plugins.become.password_prompts import is_password_prompt
from callboard.plugins.become.sudo import Sudo
from support.cli import wait_until
from support.sshd import PYTHON
from support.target import Answers, make_context, make_target, probe, shell


@pytest.fixture(scope="module")
def server(machine):
    machine.add_user("ann", "ann-pw", sudo="password", defaults="requiretty, use_pty", doas=True)
    machine.add_user("bob", "bob-pw")
    machine.add_user("cat", sudo="nopasswd")
    machine.add_user("dan", "dan-pw", sudo="password", defaults="passwd_timeout=0.03")
    machine.run("chmod 700 /var/machine/home/*")
    return machine.start_sshd()


def become(pool, server, login, answers=None, **options):
    variables = {f"ansible_become_{name}": value for name, value in options.items()}
    return make_target(pool, server.variables(login, ansible_become=True, **variables), answers=answers)


@pytest.mark.parametrize(("method", "owner"), [("sudo", "ann"), ("su", "bob"), ("doas", "ann")])
def test_a_wrong_password_then_the_right_one(method, owner, server, machine, pool):
    before = len(machine.attempts(owner))
    answers = Answers("typo", f"{owner}-pw")
    target = become(pool, server, "ann", answers, method=method, user="bob")
    assert shell(target, "id -un; ls >/dev/null") == shell(target, "id -un", isolated=True) == "bob"
    assert answers.verdicts == [("typo", "rejected"), (f"{owner}-pw", "accepted")]
    assert {(asked.kind, asked.user, asked.method) for asked in answers.asked} == {(QuestionKind.BECOME, owner, method)}
    assert len(machine.attempts(owner)) - before == 2


@pytest.mark.parametrize(("method", "password"), [("sudo", "ann-pw"), ("su", "bob-pw"), ("doas", "ann-pw")])
def test_raw(method, password, server, pool):
    done = become(pool, server, "ann", method=method, user="bob", password=password).raw("id -un; exit 4")
    assert (done.rc, done.stdout) == (4, b"\r\nbob\r\n")


@pytest.mark.parametrize("method", ["sudo", "su", "doas"])
def test_declining_makes_no_attempt(method, server, machine, pool):
    before = machine.attempts()
    with pytest.raises(UnansweredError):
        shell(become(pool, server, "ann", method=method), "true")
    pool.close()
    wait_until(lambda: not machine.processes("ann"))
    assert machine.attempts() == before


def test_more_wrong_passwords_than_sudo_allows(server, pool):
    answers = Answers("1", "2", "3", "4", "ann-pw")
    assert shell(become(pool, server, "ann", answers), "id -un") == "root"
    assert [verdict for _, verdict in answers.verdicts] == ["rejected"] * 4 + ["accepted"]


def test_an_answer_outlives_sudos_patience(server, machine, pool):
    def slowly():
        wait_until(lambda: not any("sudo -H" in line for line in machine.processes("dan").values()))
        return "dan-pw"

    answers = Answers(slowly)
    assert shell(become(pool, server, "dan", answers), "id -un") == "root"
    assert answers.verdicts == [("dan-pw", "untried"), ("dan-pw", "accepted")]


def test_a_password_that_is_not_asked_for_is_not_sent(server, pool):
    answers = Answers()
    assert shell(become(pool, server, "cat", answers, password="unused-pw", flags="-n -i"), "pwd") == "/root"
    assert answers.asked == []


def test_su_through_sudo(server, pool):
    assert shell(become(pool, server, "cat", method="su", exe="sudo su -", user="bob"), "pwd").endswith("/bob")


def test_a_refusal_is_not_a_wrong_password(server, pool):
    answers = Answers("bob-pw")
    with pytest.raises(CallboardError, match="Could not become root with sudo: bob is not in the sudoers file"):
        shell(become(pool, server, "bob", answers), "true")
    assert answers.verdicts == [("bob-pw", "accepted")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"user": "x; touch made"}, "unknown user x; touch made"),
        ({"user": "--help", "method": "su"}, "not a user's name"),
        ({"exe": "absent"}, "absent.: No such file"),
    ],
)
def test_failures_name_the_cause(options, message, server, pool):
    with pytest.raises(CallboardError, match=message):
        shell(become(pool, server, "cat", **options), "true")


def test_local_become_with_a_prompt_that_is_not_for_the_password(pool, tmp_path):
    sudo = tmp_path / "sudo"
    sudo.write_text(
        '#!/bin/sh\nprintf "Verification code: " >/dev/tty; read code </dev/tty\n'
        '[ "$code" = 123456 ] && shift 4 && CODE=$code exec "$@"\n'
    )
    sudo.chmod(0o755)
    variables = {"ansible_connection": "local", "ansible_python_interpreter": PYTHON, "ansible_become": True}
    variables |= {"ansible_become_exe": str(sudo), "ansible_become_user": "other", "ansible_become_password": "held-pw"}
    answers = Answers("123456", "123456")
    target = make_target(pool, variables, answers=answers)
    assert shell(target, "echo $CODE") == "123456"
    assert target.raw("echo $CODE").stdout == b"123456\n"
    assert {(asked.kind, asked.words) for asked in answers.asked} == {(QuestionKind.HOST_PROMPT, "Verification code:")}


@pytest.mark.parametrize(
    ("flags", "kept"), [("-H -S -n", "-H -S"), ("-HSn", "-HS"), ("-nE", "-E"), ("-gadmin --login", "-gadmin --login")]
)
def test_sudo_is_always_allowed_to_ask(flags, kept):
    command = Sudo(make_context({"ansible_become": True, "ansible_become_flags": flags})).wrap("id")
    assert command.partition(" sudo ")[2].split() == [*kept.split(), "-u", "root", "id"]


def test_only_a_word_for_password_is_a_password_prompt():
    for line in ["Password:", "bob's Password:", "Password for bob:", "Mot de passe\xa0:", "Kata sandi:", "Key (1):"]:
        assert is_password_prompt(line, ["key (1)"]), line
    for line in ["Password", "New password:", "Verification code:", "Password expired for bob:", ":"]:
        assert not is_password_prompt(line, []), line


def test_pams_prompts_in_every_installed_language():
    paths = list(Path("/usr/share/locale").glob("*/LC_MESSAGES/Linux-PAM.mo"))
    if not paths:
        pytest.skip("Linux-PAM's translations are not installed")
    for path in paths:
        with path.open("rb") as file:
            translate = gettext.GNUTranslations(file).gettext
        assert is_password_prompt(translate("Password: ").strip(), []), path
        for other in ["New password: ", "Retype new password: ", "Current password: "]:
            assert not is_password_prompt(translate(other).strip(), []), path


def test_content_goes_straight_to_an_agent_whose_input_is_not_recorded(server, pool):
    probe(become(pool, server, "ann", password="ann-pw"), "echo", options={"payload": b"content"})
    [connection] = pool.connections()
    assert [may_be_recorded(agent) for agent in connection.agents._open] == [False, False]
