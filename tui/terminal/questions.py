"""One function for each form of question. Each returns the operator's commands."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence

from ...core.commands import Answer, Command, Decline, UsePrevious
from ...core.events import QuestionAsked
from ...core.questions import QuestionKind
from ...plugins.callback.recap import some_hosts
from .line import read_line
from .tty import ENTER, ESCAPE, TAB, Tty

_USE_PREVIOUS = "\x10"  # Ctrl-P
_READING_SECONDS = 0.25  # a key that was listed more lately than this cannot have been meant by `a`
_PLAYBOOK_ASKS = (QuestionKind.VARIABLE, QuestionKind.PAUSE)


class _PreviousChosen(Exception):
    pass


def ask(tty: Tty, asked: QuestionAsked) -> Command:
    if asked.question.seconds is not None:
        return _count_down(tty, asked, asked.question.seconds)
    if asked.question.choices:
        return _ask_step(tty, asked)
    if asked.question.kind in _PLAYBOOK_ASKS:
        return _ask_value(tty, asked)
    return _ask_secret(tty, asked)


def ask_host_keys(tty: Tty, pending: Callable[[], Sequence[QuestionAsked]]) -> list[Command]:
    """Lists each key as it arrives. `y` and `n` decide the first one."""
    listed_at: dict[int, float] = {}
    first = None
    while True:
        keys = pending()
        if news := [key for key in keys if key.id not in listed_at]:
            moment = time.monotonic() if listed_at else -math.inf
            for key in news:
                question = key.question
                tty.say(f"New {question.method or 'host'} key, {key.title}: {question.fingerprint or question.words}")
                listed_at[key.id] = moment
        if keys and (news or keys[0].id != first):
            first, name = keys[0].id, keys[0].question.host
            tty.say(f"y accepts {name}, n declines it; a accepts all {len(keys)} listed, Esc declines them.")
        pressed = tty.key()
        if pressed in ("y", "n") and first is not None:
            return [Answer(first, "yes") if pressed == "y" else Decline(first)]
        if pressed == "a":
            return [
                Answer(number, "yes") for number, at in listed_at.items() if time.monotonic() - at > _READING_SECONDS
            ]
        if pressed == ESCAPE:
            return [Decline(number) for number in listed_at]


def _ask_secret(tty: Tty, asked: QuestionAsked) -> Command:
    question, for_all = asked.question, True

    def on_key(key: str) -> bool:
        nonlocal for_all
        if key == _USE_PREVIOUS and asked.offer_previous:
            raise _PreviousChosen
        if key == TAB and asked.shareable:
            for_all = not for_all
            tty.say("For every host with this login." if for_all else f"For {question.host} only.")
            return True
        return False

    _introduce(tty, asked)
    try:
        value = read_line(tty, f"{asked.title}: ", hidden=question.hidden, on_key=on_key)
    except _PreviousChosen:
        return UsePrevious(asked.id)
    return Decline(asked.id) if value is None else Answer(asked.id, value, for_all)


def _introduce(tty: Tty, asked: QuestionAsked) -> None:
    question = asked.question
    if asked.rejected:
        tty.say("That was rejected.")
    if asked.caution:
        tty.say(asked.caution)
    if asked.hosts and asked.hosts != (question.host,):
        tty.say(f"Waiting so far: {some_hosts(asked.hosts)}")
    keys = ["Esc declines"]
    if asked.shareable:
        keys.insert(0, f"Enter answers for every host with this login; Tab: {question.host} only")
    if asked.offer_previous:
        keys.insert(-1, "Ctrl-P sends the previous one")
    tty.say(f"({'; '.join(keys)})")
    for line in question.words.strip().splitlines():  # marked, so that a host cannot pass its words off as ours
        tty.say(f"{question.subject or question.host} says: {line}" if question.host else line)


def _ask_value(tty: Tty, asked: QuestionAsked) -> Command:
    question = asked.question
    if question.kind is QuestionKind.PAUSE:
        tty.say(f"[{question.subject or asked.title}]")
        words = question.words or "Press enter to continue, Esc to abort"
        prompt = f"{words}{' (output is hidden)' if question.hidden else ''}: "
    else:
        default = "" if question.default is None else f" [{question.default}]"
        prompt = f"{question.words or asked.title}{default}: "
    while (value := read_line(tty, prompt, hidden=question.hidden)) is not None:
        again = read_line(tty, f"confirm {prompt}", hidden=question.hidden) if question.confirm else value
        if again == value:
            return Answer(asked.id, value)
        if again is None:
            break
        tty.say("***** VALUES ENTERED DO NOT MATCH ****")
    return Decline(asked.id)


def _ask_step(tty: Tty, asked: QuestionAsked) -> Command:
    prompt = f"Perform task: {asked.question.words} (N)o/(y)es/(c)ontinue: "
    while (typed := read_line(tty, prompt, hidden=False)) is not None:
        for choice in asked.question.choices:
            if choice.startswith(typed.strip().lower() or "no"):
                return Answer(asked.id, choice)
    return Decline(asked.id)


def _count_down(tty: Tty, asked: QuestionAsked, seconds: float) -> Command:
    if asked.question.words:
        tty.say(asked.question.words)
    shown = None
    while (key := tty.key()) not in (ENTER, ESCAPE):
        left = max(0, math.ceil(asked.at + seconds - time.time()))
        if left != shown:
            tty.write(f"\r{left // 60}:{left % 60:02} left (Enter continues now; Esc aborts) ")
            shown = left
    return Answer(asked.id, "") if key == ENTER else Decline(asked.id)
