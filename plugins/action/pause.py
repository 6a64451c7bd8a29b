"""`pause`: wait for a time, or for the operator."""

from __future__ import annotations

import threading
import time
from datetime import datetime

from ...core.errors import CallboardError, UnansweredError
from ...core.plugin_api.action import Result, TaskContext
from ...core.prompts import NobodyToAskError
from ...core.questions import Question, QuestionKind
from ...core.runtime import display
from ..options.common import TEXT
from ..options.spec import Parameter, Spec
from .base import ControlAction, Options

_SECONDS_IN = {"minutes": 60, "seconds": 1}


class Pause(ControlAction):
    once_per_batch = True
    spec = Spec(
        {"echo": Parameter("bool"), "minutes": Parameter(int), "prompt": TEXT, "seconds": Parameter(int)},
        exclusive=[("minutes", "seconds")],
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        unit = "minutes" if options["seconds"] is None else "seconds"
        seconds = None
        if options[unit] is not None:
            seconds = max(1, options[unit] * _SECONDS_IN[unit])
        echo = options["echo"] is not False
        words = options["prompt"] or ""

        start, started = datetime.now(), time.monotonic()
        question = Question(QuestionKind.PAUSE, subject=context.name, words=words, hidden=not echo, seconds=seconds)
        typed = _wait(context, question)
        elapsed = time.monotonic() - started
        return {
            "changed": False,
            "rc": 0,
            "stderr": "",
            "stdout": f"Paused for {round(elapsed / _SECONDS_IN[unit], 2)} {unit}",
            "start": str(start),
            "stop": str(datetime.now()),
            "delta": int(elapsed),
            "echo": echo,
            "user_input": typed,
        }


def _wait(context: TaskContext, question: Question) -> str:
    seconds = question.seconds
    if seconds is not None:
        display.info(f"Pausing for {seconds} seconds{' (output is hidden)' if question.hidden else ''}")
    try:
        typed = context.ask(question)
    except UnansweredError as error:
        forbidden = context.settings.no_prompt
        if not forbidden and not isinstance(error, NobodyToAskError):
            raise CallboardError("user requested abort!") from None
        if seconds is not None:
            context.cancellation.sleep(min(seconds, threading.TIMEOUT_MAX))
        elif forbidden:
            raise
        else:
            display.warn("Not waiting for response to prompt: there is no terminal to ask on.")
        return ""
    return typed if seconds is None else ""
