"""`pause`: wait for a time, or for the operator."""

from __future__ import annotations

import threading
import time
from datetime import datetime
from typing import Any

from ...core.errors import CallboardError, UnansweredError
from ...core.plugin_api.action import Action, Result, TaskContext
from ...core.prompts import NobodyToAskError
from ...core.questions import Question, QuestionKind
from ...core.runtime import display
from ...core.values.convert import to_bool

_PARAMETERS = ("echo", "minutes", "prompt", "seconds")


class Pause(Action):
    once_per_batch = True
    changes_host = False

    def run(self, context: TaskContext) -> Result:
        args = context.args
        unit = "minutes" if args.get("seconds") is None else "seconds"
        try:
            _check_names(args)
            echo = True if args.get("echo") is None else _converted(args, "echo", "bool")
            length = None if args.get(unit) is None else _converted(args, unit, "int")
        except ValueError as error:
            return {"failed": True, "msg": str(error)}
        seconds = None if length is None else max(1, length * (60 if unit == "minutes" else 1))
        words = "" if args.get("prompt") is None else str(args["prompt"])

        start, started = datetime.now(), time.monotonic()
        question = Question(QuestionKind.PAUSE, subject=context.name, words=words, hidden=not echo, seconds=seconds)
        typed = _wait(context, question)
        elapsed = time.monotonic() - started
        return {
            "changed": False,
            "rc": 0,
            "stderr": "",
            "stdout": f"Paused for {round(elapsed / 60 if unit == 'minutes' else elapsed, 2)} {unit}",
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
            display.warn("Not waiting for response to prompt as stdin is not interactive")
        return ""
    return typed if seconds is None else ""


def _check_names(args: dict[str, Any]) -> None:
    if "minutes" in args and "seconds" in args:
        raise ValueError("parameters are mutually exclusive: minutes|seconds")
    if unknown := sorted(str(name) for name in args if name not in _PARAMETERS):
        raise ValueError(
            f"Unsupported parameters for (pause) module: {', '.join(unknown)}. "
            f"Supported parameters include: {', '.join(_PARAMETERS)}."
        )


def _converted(args: dict[str, Any], name: str, kind: str) -> int:
    value = args[name]
    try:
        return to_bool(value) if kind == "bool" else int(value)
    except (TypeError, ValueError, OverflowError) as error:
        given = "str" if isinstance(value, str) else type(value).__name__
        raise ValueError(
            f"argument '{name}' is of type {given} and we were unable to convert to {kind}: {error}"
        ) from None
