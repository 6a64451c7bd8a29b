"""Plain mode's questions, on a real terminal that answers no cursor query."""

import termios

import pytest

from callboard.core import events as e
from callboard.core.commands import Answer, Decline, ResolveHold
from callboard.core.questions import Question
from callboard.core.questions import QuestionKind as Kind
from support.asker import AskerTerminal
from support.questions import CASES, TASK, asked, host_key
from support.terminal import CTRL_U, ENTER, ESCAPE

UP = "\x1b[A"
LEFT = "\x1b[D"
BACKSPACE = "\x7f"
CITY = Question(Kind.VARIABLE, words="City", hidden=False)
VAULT = Question(Kind.VAULT)


@pytest.fixture(scope="module")
def terminal(tmp_path_factory):
    with AskerTerminal(tmp_path_factory.mktemp("asker")) as terminal:
        yield terminal


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_question(terminal, case):
    terminal.emit(e.TaskStarted(TASK), *case.events)
    if not case.events:
        terminal.offer_stop()
    terminal.until(lambda: terminal.lines == case.plain, case.plain)
    terminal.send(case.keys + ENTER if case.ends_with_enter else case.keys)
    assert terminal.commands(len(case.commands)) == case.commands
    assert terminal.is_restored


def test_a_line_longer_than_the_terminal_is_edited_and_its_prompt_is_written_once(terminal):
    before = terminal.text.count("City: ")
    terminal.emit(asked(CITY), asked(VAULT, 2))
    terminal.reply("City:", "東京" * 40 + "end")
    terminal.see(r"\nCity: .*end$")
    terminal.send("\x01<")
    terminal.see(r"\nCity: <東京")
    terminal.send(f"\x05{LEFT}\t{ENTER}")
    terminal.reply("(?s)\nCity: <東京.*en\\s+d\n.*vault password:", ESCAPE)
    assert terminal.commands(2) == [Answer(1, "<" + "東京" * 40 + "en\td"), Decline(2)]
    assert terminal.text.count("City: ") == before + 1


def test_a_secret_is_edited_unseen_and_no_key_brings_it_back(terminal):
    terminal.emit(asked(VAULT), asked(CITY, 2))
    terminal.reply("vault password:", f"oops{CTRL_U}swordfsh!{BACKSPACE}{LEFT}{LEFT}i{ENTER}")
    terminal.reply("City:", f"{UP}\x19\x1f\x10{ENTER}")  # history, yank and undo
    assert terminal.commands(2) == [Answer(1, "swordfish"), Answer(2, "")]
    assert b"swordf" not in terminal.bytes and b"oops" not in terminal.bytes


def test_alt_with_a_key_edits_by_words_and_does_not_decline(terminal):
    terminal.emit(asked(CITY))
    terminal.reply("City:", f"York Minster{ESCAPE}{BACKSPACE}{BACKSPACE}{ESCAPE}bNew {ENTER}")
    assert terminal.commands(1) == [Answer(1, "New York")]


def test_keys_for_a_withdrawn_or_an_answered_question_do_not_answer_the_next(terminal):
    terminal.emit(asked(VAULT), asked(CITY, 2), asked(Question(Kind.VAULT, subject="prod"), 3))
    terminal.reply("vault password:", "half")
    terminal.emit(e.QuestionClosed(1, "withdrawn"))
    terminal.reply("City:", f"Oslo{ENTER}stray{ENTER}")
    terminal.reply("for prod:", "\x04")
    assert terminal.commands(2) == [Answer(2, "Oslo"), Decline(3)]


def test_the_echo_goes_off_again_after_a_shell_has_turned_it_on(terminal):
    terminal.emit(asked(VAULT))
    terminal.see("vault password:")
    modes = termios.tcgetattr(terminal.child.child_fd)
    modes[3] |= termios.ECHO | termios.ICANON
    termios.tcsetattr(terminal.child.child_fd, termios.TCSANOW, modes)
    terminal.until(lambda: not terminal.is_restored)
    terminal.send(ESCAPE)
    assert terminal.commands(1) == [Decline(1)]


def test_host_keys_are_listed_as_they_come_and_y_is_for_the_first_that_waits(terminal):
    terminal.emit(host_key(1, "a"))
    terminal.see("accept all 1")
    terminal.emit(host_key(2, "b"), e.QuestionClosed(1, "withdrawn"))
    terminal.reply(r"\[y\] accept b", "y")
    assert terminal.commands(1) == [Answer(2, "yes")]


def test_a_held_hosts_arguments_are_offered_on_one_line(terminal):
    terminal.emit(e.HostHeld("a", 9, e.Status.FAILED, {}, "argv:\n- ls\nstdin: !unsafe |\n  one\n  two\n"))
    terminal.reply("retry", "a")
    terminal.reply("Arguments for a, as YAML: {argv", f"{ENTER}vx: 1{ENTER}vy: 2{ENTER}er")
    arguments = '{argv: [ls], stdin: !unsafe "one\\ntwo\\n"}'
    assert terminal.commands(1) == [ResolveHold("a", "retry", arguments, "x: 1\ny: 2")]


def test_a_dumb_terminal_is_sent_no_escape_sequence(tmp_path):
    with AskerTerminal(tmp_path, TERM="dumb") as terminal:
        terminal.emit(asked(CITY))
        terminal.reply("City:", f"Oslx{BACKSPACE}o")
        terminal.see("City: Oslo$")
        assert b"\x1b" not in terminal.bytes
        terminal.send(ENTER)
        assert terminal.commands(1) == [Answer(1, "Oslo")]
