import re
import time

import pytest
from msgspec.structs import replace
from textual import events

from callboard.core import events as e
from callboard.core.commands import Answer, Decline, ResolveProposal, UsePrevious
from callboard.core.questions import QuestionKind as Kind
from callboard.tui.screen.dialogs.host import KEY_GUARD
from support.questions import CASES, TASK
from support.screen import app_for, operating
from support.terminal import CTRL_R, ENTER, ESCAPE, TAB

TEXTUAL_NAMES = {ENTER: "enter", ESCAPE: "escape", TAB: "tab", CTRL_R: "ctrl+r"}
SUDO = "sudo password for deploy on db-01"


@pytest.fixture
async def operator(run):
    async with operating(app_for(run, notice="The password is demo."), (80, 24)) as operator:
        run.begin(1)
        yield operator


def ask_sudo(run, **fields):
    return run.ask(Kind.BECOME, SUDO, {"host": "db-01"}, hosts=("db-01",), shareable=True, **fields)


def dialog_lines(operator):
    rows = [line.strip(" ┃") for line in operator.lines if line.startswith("┃")]
    return [re.sub(" {2,}", "  ", row) for row in rows if row]


@pytest.mark.parametrize("case", [case for case in CASES if case.on_screen], ids=lambda case: case.name)
async def test_each_question(operator, run, case):
    run.emit(e.TaskStarted, TASK)
    for event in case.events:
        for listener in run.listeners:
            listener(replace(event, at=run.now))
    if not case.events:
        await operator.press("ctrl+c")
    await operator.until(lambda: dialog_lines(operator) == case.on_screen, case.on_screen)
    await operator.press(*(TEXTUAL_NAMES.get(key, key) for key in case.keys))
    await operator.until(lambda: not dialog_lines(operator), "the dialog to close")
    assert run.sent == case.commands


async def test_a_secret_is_typed_unseen_while_the_board_goes_on(operator, run):
    asked = ask_sudo(run)
    await operator.sees(SUDO, "1 waiting for you")
    assert operator.app.title.startswith("?")
    await operator.press(*"q/p")
    await operator.click("web-02")
    await operator.click("sudo")
    await operator.press(*"?t", "shift+home", "ctrl+x", "end")
    run.end("web-01", 1, result={"stdout": "still alive"})
    run.emit(
        e.QuestionAsked, asked, operator.app.board_screen.dialogs.current.form.asked.question, SUDO, ("db-01", "db-02")
    )
    await operator.sees("still alive", "2 hosts waiting", "•••••")
    assert not operator.app.clipboard
    await operator.press("enter")
    await operator.sees_no("password")
    assert run.sent == [Answer(asked, "q/p?t", for_all=True)]
    assert operator.app.title == "callboard"


async def test_scope_rejection_caution_and_the_earlier_password(operator, run):
    first = ask_sudo(run)
    await operator.sees(SUDO)
    assert "rejected" not in operator.text
    await operator.press("x", "tab", "ctrl+r", "enter")
    run.emit(e.QuestionClosed, first, "answered")
    second = ask_sudo(run, rejected=True, caution="It could lock the account.", offer_previous=True)
    await operator.sees("rejected", "could lock the account", "send the earlier one")
    await operator.press("ctrl+r")
    await operator.sees_no("rejected")
    assert run.sent == [Answer(first, "x", for_all=False), UsePrevious(second)]


async def test_questions_queue_and_go_when_declined_or_withdrawn(operator, run):
    sudo, vault = ask_sudo(run), run.ask(Kind.VAULT, "vault password")
    await operator.sees(SUDO, "1 more to answer")
    assert "vault password" not in operator.text
    await operator.press("escape")
    await operator.sees("vault password", "The password is demo.")
    run.emit(e.QuestionClosed, vault, "withdrawn")
    await operator.sees_no("password")
    assert run.sent == [Decline(sudo)]


async def test_keys_that_were_meant_for_something_else_are_dropped(operator, run):
    def stray(key):
        event = events.Key(key, key if len(key) == 1 else None)
        event.time = operator.app.board_screen.dialogs.guard_until - 0.01
        operator.app.post_message(event)

    asked = ask_sudo(run)
    await operator.sees(SUDO)
    assert operator.app.board_screen.dialogs.guard_until - time.monotonic() <= KEY_GUARD <= 0.3
    stray("z")
    stray("enter")
    await operator.press("a", "enter")
    await operator.sees_no(SUDO)
    stray("p")
    await operator.press("h")
    assert run.sent == [Answer(asked, "a")]


async def test_no_question_hides_behind_the_help(operator, run):
    await operator.press("question_mark")
    asked = ask_sudo(run)
    await operator.sees(SUDO, "web-01")
    await operator.press("x", "enter")
    assert run.sent == [Answer(asked, "x")]


@pytest.mark.parametrize("key", ["slash", "equals_sign", "colon"])
async def test_a_question_shows_and_waits_while_something_is_typed(operator, run, key):
    await operator.press(key, "w")
    run.emit(e.ChangeProposed, 1, 1, (e.Preview(("web-01",)),))
    await operator.sees("Apply this change?", "waits until")
    assert operator.app.title.startswith("?")
    await operator.press(*"asry")
    await operator.sees("wasry")
    assert not run.sent
    await operator.press("escape")
    await operator.sees("a apply")
    await operator.press("s")
    assert run.sent == [ResolveProposal(1, apply=False)]


async def test_the_rest_of_a_password_goes_nowhere_once_another_screen_has_answered(operator, run):
    asked = ask_sudo(run)
    await operator.sees(SUDO)
    await operator.press("x")
    run.emit(e.QuestionClosed, asked, "answered")
    await operator.sees("needs no answer")
    await operator.press(*"pdy", "enter")
    await operator.sees_no("needs no answer")
    assert not run.sent


async def test_a_change_is_applied_on_the_chosen_hosts(operator, run):
    run.emit(e.ChangeProposed, 1, 1, (e.Preview(run.hosts[:4]),))
    await operator.sees("Apply this change?")
    await operator.press("h", "i", "down", "space", "space")
    await operator.sees("○ skip   web-01", "● apply  web-02", "a apply on 2 of 4")
    await operator.press("a")
    assert run.sent == [ResolveProposal(1, apply=True, hosts=("web-02", "web-03"))]


async def test_a_vault_value_in_a_dialog_is_hidden_until_revealed(operator, run, vault_value):
    run.emit(e.ChangeProposed, 1, 1, (e.Preview(("web-01",), ({"before": "a\n", "after": f"key {vault_value}\n"},)),))
    await operator.sees("+key ********", "u show secrets")
    await operator.press("u")
    await operator.sees(f"+key {vault_value}")
    await operator.press("s")
    run.ask(Kind.PAUSE, "pause", {"words": f"Note down {vault_value}", "vaulted": True})
    await operator.sees("Note down ********")
    await operator.press("ctrl+o")
    await operator.sees(f"Note down {vault_value}")


async def test_a_question_comes_back_after_the_offer_to_stop(operator, run):
    ask_sudo(run)
    await operator.sees(SUDO)
    await operator.press("ctrl+c")
    await operator.sees("Stop the run?")
    await operator.press("escape")
    await operator.sees(SUDO)
    assert not run.sent


async def test_host_keys_are_listed_together(operator, run):
    ids = [
        run.ask(Kind.HOST_KEY, "fingerprint", {"host": host, "fingerprint": f"SHA256:{host}{'A' * 37}"}, hosts=(host,))
        for host in run.hosts[:4]
    ]
    await operator.sees("4 new host keys", "fingerprint", f"SHA256:web-04{'A' * 37}")
    await operator.press("down", "y", "n")
    await operator.sees("2 new host keys")
    await operator.press("a")
    await operator.sees_no("fingerprint")
    assert run.sent == [Answer(ids[1], "yes"), Decline(ids[0]), Answer(ids[2], "yes"), Answer(ids[3], "yes")]


async def test_a_hosts_own_words_are_shown_as_such_and_cannot_fill_the_screen(operator, run):
    words = "banner\n" * 200 + "\x1b[2J[b]Code:"
    run.ask(Kind.HOST_PROMPT, "question from db-01", {"host": "db-01", "subject": "bastion", "words": words})
    await operator.sees("bastion says:", "│ [b]Code:", "Esc decline", "web-01")


async def test_a_countdown_runs_and_can_be_cut_short(operator, run):
    asked = run.ask(Kind.PAUSE, "pause", {"seconds": 90})
    await operator.sees("01:30 to go")
    run.now += 31
    await operator.sees("00:59 to go")
    await operator.press("enter")
    assert run.sent == [Answer(asked, "")]


async def test_a_click_on_a_key_presses_it(operator, run):
    asked = ask_sudo(run)
    await operator.sees(SUDO)
    await operator.press("x")
    await operator.click("db-01 only")
    await operator.sees("● db-01 only")
    await operator.click("Enter answer")
    await operator.sees_no(SUDO)
    assert run.sent == [Answer(asked, "x", for_all=False)]
