"""The questions that need no remote host: vaults, vars_prompt, pause and steering."""

import signal
import subprocess
import textwrap

import pytest
from passlib.hash import sha512_crypt

from callboard.core.vault import encrypt
from support.cli import CALLBOARD
from support.terminal import CTRL_C, CTRL_U, ENTER, ESCAPE, Terminal


def write_play(project, tasks, play=""):
    heading = "- hosts: all\n  gather_facts: false\n" + textwrap.indent(textwrap.dedent(play), "  ")
    project.write("site.yml", f"{heading}\n  tasks:\n{textwrap.indent(textwrap.dedent(tasks), '  ')}")


def start(project, tasks, *flags, play="", **env):
    write_play(project, tasks, play)
    return Terminal.callboard(project, "-i", "hosts", "site.yml", *flags, **env)


def written(project, name):
    return (project.path / name).read_text()


def save(expression, name="out"):
    return f"- copy: {{content: '{{{{ {expression} }}}}', dest: '{{{{ playbook_dir }}}}/{name}'}}\n"


@pytest.fixture
def vaulted(project):
    project.write("host_vars/a.yml", encrypt(b"token: tok-for-a\n", b"prod-pass", "prod"))
    project.write("host_vars/b.yml", encrypt(b"token: tok-for-b\n", b"prod-pass", "prod"))
    return save("token | default(1)", "{{ inventory_hostname }}")


def test_a_vault_password_is_asked_once_checked_at_once_and_never_echoed(project, vaulted):
    with start(project, vaulted, "--plain") as terminal:
        terminal.answer("vault password for prod: ", "not-it" + ENTER)
        assert "rejected" in terminal.answer("vault password for prod: ", "prod-passX\x7f" + ENTER)
        assert terminal.finish() == 0
        assert terminal.is_restored
    assert (written(project, "a"), written(project, "b")) == ("tok-for-a", "tok-for-b")
    assert terminal.text.count("vault password") == 2
    assert b"not-it" not in terminal.bytes and b"prod-pass" not in terminal.bytes
    assert b"\a\x1b[22;0t\x1b]2;? " in terminal.bytes
    assert terminal.bytes.count(b"\x1b[22;0t") == terminal.bytes.count(b"\x1b[23;0t")


def test_a_declined_vault_fails_only_the_hosts_that_need_it(project):
    value = textwrap.indent(encrypt(b"tok", b"pass").decode(), "  ")
    project.write("host_vars/a.yml", f"token: !vault |\n{value}")
    with start(project, "- debug: msg={{ token | default(1) }}", "--plain") as terminal:
        terminal.answer("vault password: ", ESCAPE)
        assert terminal.finish() == 2
    assert {host: counts["failed"] for host, counts in terminal.recap.items()} == {"a": 1, "b": 0, "c": 0}


def test_a_typo_for_capital_j_is_asked_again(project):
    project.write("group_vars/all.yml", encrypt(b"token: tok\n", b"the-pass"))
    with start(project, save("token"), "--plain", "-J") as terminal:
        terminal.answer("vault password: ", "a-typo" + ENTER)
        assert "rejected" in terminal.answer("vault password: ", "the-pass" + ENTER)
        assert terminal.finish() == 0


def test_capital_j_takes_a_piped_password(project):
    project.write("group_vars/all.yml", encrypt(b"token: tok\n", b"the-pass"))
    project.write("site.yml", "- {hosts: a, gather_facts: false, tasks: [assert: {that: token == 'tok'}]}")
    with project.start("-i", "hosts", "site.yml", "-J", stdin=subprocess.PIPE) as process:
        output, _ = process.communicate("the-pass\n", timeout=120)
    assert process.returncode == 0, output


def test_a_listing_asks_for_its_vault(project):
    project.write("site.yml", encrypt(b"- {hosts: all, tasks: [{name: Hidden task, ping: }]}", b"the-pass"))
    with Terminal.callboard(project, "-i", "hosts", "site.yml", "--list-tasks") as terminal:
        terminal.answer("vault password: ", "a-typo" + ENTER)
        assert "rejected" in terminal.answer("vault password: ", "the-pass" + ENTER)
        assert terminal.finish() == 0
        assert "Hidden task" in terminal.text and terminal.is_restored


def test_questions_reach_the_terminal_when_the_output_is_redirected(project, vaulted):
    write_play(project, vaulted)
    command = ["sh", "-c", f"exec {CALLBOARD} -i hosts site.yml >log 2>&1"]
    with Terminal(command, cwd=project.path, env=project.env) as terminal:
        terminal.answer("vault password for prod: ", "prod-pass" + ENTER)
        assert terminal.finish() == 0
    assert "PLAY RECAP" in written(project, "log") and "vault password" not in written(project, "log")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_question_restores_the_terminal(project, vaulted, number):
    with start(project, vaulted, "--plain") as terminal:
        terminal.answer("vault password for prod: ", "half-typed")
        assert not terminal.is_restored
        terminal.child.kill(number)
        assert terminal.finish() != 0
        assert terminal.is_restored and b"half-typed" not in terminal.bytes


VARS_PROMPT = """
vars_prompt:
  - {name: colour, prompt: Colour, private: false, default: blue}
  - {name: city, prompt: City, private: false}
  - {name: phrase, prompt: Phrase, confirm: true}
  - {name: hashed, prompt: To hash, encrypt: sha512_crypt, salt: abcdefgh}
"""


def test_vars_prompt(project):
    tasks = save('[colour, city, phrase, hashed] | join("|")') + "- debug: var=phrase"
    with start(project, tasks, "--plain", "-l", "a", play=VARS_PROMPT) as terminal:
        terminal.answer(r"Colour \[blue\]: ", ENTER)
        terminal.answer("City: ", "Zrich\x1b[D\x1b[D\x1b[D\x1b[Dü")
        terminal.see("City: Zürich")
        terminal.send(ENTER)
        terminal.answer("Phrase: ", "first" + ENTER)
        terminal.answer("confirm Phrase: ", "other" + ENTER)
        terminal.answer(r"entries differ\. Start again\.\nPhrase: ", "second" + ENTER)
        terminal.answer("confirm Phrase: ", "second" + ENTER)
        terminal.answer("To hash: ", "clear-text" + ENTER)
        assert terminal.finish() == 0, terminal.text
    *typed, hashed = written(project, "out").split("|")
    assert typed == ["blue", "Zürich", "second"] and sha512_crypt.verify("clear-text", hashed)
    assert b"second" not in terminal.bytes and b"clear-text" not in terminal.bytes


def test_declining_vars_prompt_ends_the_run(project):
    with start(project, save("colour"), "--plain", play=VARS_PROMPT) as terminal:
        terminal.answer("Colour", ESCAPE)
        assert terminal.finish() != 0
    assert "declined" in terminal.text and not (project.path / "out").exists()


PAUSES = (
    (
        "- pause: {prompt: Ticket}\n  register: shown\n"
        "- pause: {prompt: Code, echo: false}\n  register: hidden\n"
        "- pause: {minutes: 30}\n"
    )
    + save("shown.user_input ~ hidden.user_input")
    + "  run_once: true\n"
)


def test_pause_asks_once_for_all_hosts_and_its_countdown_can_be_cut_short(project):
    with start(project, PAUSES + "- pause: {seconds: 1}\n- pause: {minutes: 30}", "--plain", "-v") as terminal:
        terminal.answer("Ticket: ", "T-1" + ENTER)
        terminal.answer(r"Code \(output is hidden\): ", "s3cret" + ENTER)
        terminal.answer(r"(30:00|29:\d\d) to go", ENTER)
        terminal.answer(r"(?s)Pausing for 1 seconds.*(30:00|29:\d\d) to go", ESCAPE)
        assert terminal.finish() == 2
    assert written(project, "out") == "T-1s3cret"
    assert "user requested abort!" in terminal.text and "s3cret" not in terminal.text


def test_the_playbooks_questions_on_the_screen(project):
    tasks = PAUSES.replace("shown.user_input", "phrase ~ shown.user_input")
    with start(project, tasks, play="vars_prompt: [{name: phrase, prompt: Your phrase}]") as terminal:
        terminal.reply("Your phrase", "xyzzy" + ENTER)
        terminal.reply("Ticket", "T-1" + ENTER)
        terminal.reply("Code", "s3cret" + ENTER)
        terminal.reply(r"29:\d\d", ENTER)
        assert terminal.leave_screen() == 0
    assert written(project, "out") == "xyzzyT-1s3cret"
    assert b"xyzzy" not in terminal.bytes and b"s3cret" not in terminal.bytes


def test_no_prompt_makes_a_question_an_error_even_on_a_terminal(project, vaulted):
    for tasks, play, remedy in [
        (vaulted, "", "--vault-password-file"),
        ("- pause:", "", "`seconds`"),
        ("- ping:", VARS_PROMPT, "--extra-vars"),
    ]:
        with start(project, tasks, "--plain", "--no-prompt", "-l", "a" if tasks == vaulted else "c", play=play) as run:
            assert run.finish() != 0
        assert remedy in run.text and "--no-prompt" in run.text


STEPS = "".join(f"- name: Make {name}\n  {save(1, name)[2:]}" for name in ("one", "two", "three", "four"))


def made(project):
    return {name for name in ("one", "two", "three", "four") if (project.path / name).exists()}


def test_step(project):
    with start(project, STEPS, "--plain", "--step", "-l", "a") as terminal:
        terminal.answer(r"\nPerform task: Make one \(N\)o/\(y\)es/\(c\)ontinue: ", "y" + ENTER)
        terminal.answer(r"\nPerform task: Make two \(N\)o/\(y\)es/\(c\)ontinue: ", ENTER)
        terminal.answer(r"\nPerform task: Make three \(N\)o/\(y\)es/\(c\)ontinue: ", "c" + ENTER)
        assert terminal.finish() == 0
    assert made(project) == {"one", "three", "four"}


def test_step_on_the_screen(project):
    with start(project, STEPS, "--step", "-l", "a") as terminal:
        terminal.reply(r"Perform task: Make one", "n")
        terminal.reply(r"Perform task: Make two", "c")
        assert terminal.leave_screen() == 0
    assert made(project) == {"two", "three", "four"}


def test_a_held_host_is_retried_with_edits_skipped_or_failed(project):
    tasks = """
    - command: "test {{ wanted | default('no') }} = yes"
    - copy: {content: text, dest: /no/such/folder/file}
    - fail: msg=edit-me
    - fail: msg=skip-me
    - fail: msg=for-good
    """
    editor = project.write("editor", "#!/bin/sh\nsed -i 's/fail: msg=edit-me/debug: msg=edited/' \"$1\"\n", 0o755)
    with start(project, tasks, "--plain", "--hold", "-l", "a", EDITOR=str(editor)) as terminal:
        terminal.answer(r"(?s)a is held.*\[r\] retry", "v")
        terminal.answer("NAME: VALUE: ", "wanted: 'yes'" + ENTER)
        terminal.answer(r"\[r\] retry", "r")
        terminal.answer(r"(?s)a is held.*\[r\] retry", "a")
        terminal.answer(
            r"\{content: text, dest: /no/such/folder/file\}", CTRL_U + "{content: new, dest: ./out}" + ENTER
        )
        terminal.answer(r"\[r\] retry", "r")
        terminal.answer(r"(?s)edit-me.*\[r\] retry", "e")
        terminal.answer(r"\[r\] retry", "r")
        terminal.answer(r"(?s)edited.*skip-me.*\[r\] retry", "s")
        terminal.answer(r"(?s)for-good.*\[r\] retry", "x")
        assert terminal.finish() == 2
    assert written(project, "out") == "new"
    assert (terminal.recap["a"]["ok"], terminal.recap["a"]["skipped"], terminal.recap["a"]["failed"]) == (3, 1, 1)


def test_confirm_shows_the_diff_before_the_change(project):
    project.write("one", "old line\n")
    with start(project, save('"new line"', "one") + save(1, "two"), "--plain", "--confirm", "-l", "a") as terminal:
        shown = terminal.expect(r"all the rest: ")
        assert "-old line" in shown and "+new line" in shown and written(project, "one") == "old line\n"
        terminal.send("a")
        terminal.answer(r"all the rest: ", "s")
        assert terminal.finish() == 0
    assert written(project, "one") == "new line" and made(project) == {"one"}


WAIT = "- shell: touch started; while [ ! -e go ]; do sleep 0.1; done; touch one\n" + save(1, "two")


def test_the_first_ctrl_c_offers_to_stop_after_the_running_task(project):
    with start(project, WAIT, "--plain", "-l", "a") as terminal:
        terminal.until((project.path / "started").exists)
        terminal.send(CTRL_C)
        terminal.answer("stop after the running tasks", "y")
        terminal.expect("Stopping")
        terminal.linger(0.3)
        project.write("go", "")
        assert terminal.finish() == 99
    assert made(project) == {"one"} and "PLAY RECAP" in terminal.text


def test_ctrl_c_comes_before_an_open_question_and_a_second_one_stops_at_once(project, vaulted):
    with start(project, vaulted, "--plain") as terminal:
        terminal.answer("vault password for prod: ", CTRL_C)
        terminal.answer("stop after the running tasks", CTRL_C)
        assert terminal.finish() == 99
        assert terminal.is_restored


def test_the_open_question_comes_back_when_the_offer_to_stop_is_refused(project, vaulted):
    with start(project, vaulted, "--plain") as terminal:
        terminal.answer("vault password for prod: ", CTRL_C)
        terminal.answer("stop after the running tasks", "n")
        terminal.answer("vault password for prod: ", "prod-pass" + ENTER)
        assert terminal.finish() == 0
