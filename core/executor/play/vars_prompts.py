"""A play's `vars_prompt`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...errors import UnansweredError
from ...playbook import keywords
from ...playbook.play import Play
from ...plugin_loader import filter_loader
from ...questions import Question, QuestionKind
from ...runtime import display
from ...source import origin_of, trusted
from ...values.layers import Layer
from ..task_queue_manager import TaskQueueManager


def ask_variables(play: Play, manager: TaskQueueManager) -> None:
    """Does nothing the second time."""
    if play.prompted:
        return
    play.prompted = True
    for written in keywords.as_tuple(play.data.get("vars_prompt")):
        entry = manager.variables.templar(play, play.scope).render(written)
        if entry["name"] not in manager.variables.run_variables.extra.values:
            value = _hashed(_answer(entry, written, manager), entry)
            if not keywords.convert("unsafe", entry.get("unsafe")):
                value = trusted(value, origin_of(written))
            play.own_variables.append(Layer("vars_prompt", {entry["name"]: value}))
            play.variables_changed()


def _answer(entry: Mapping[str, Any], written: Any, manager: TaskQueueManager) -> str:
    name = str(entry["name"])
    default = None if entry.get("default") is None else str(entry["default"])
    private = keywords.convert("private", entry.get("private", True))
    if manager.can_ask or manager.settings.no_prompt:
        question = Question(
            QuestionKind.VARIABLE,
            subject=name,
            words=str(entry.get("prompt") or name),
            hidden=private,
            confirm=bool(keywords.convert("confirm", entry.get("confirm"))),
            default=default,
        )
        return manager.broker.ask(question)
    if default is None and private:
        message = f"The play asks for '{name}', but there is nobody to ask."
        raise UnansweredError(message, origin_of(written), f"Give it with --extra-vars {name}=VALUE.")
    display.warn(f"Not prompting for '{name}', since there is no terminal to ask on.")
    return str(default)


def _hashed(value: str, entry: Mapping[str, Any]) -> str:
    if not entry.get("encrypt"):
        return value
    password_hash = filter_loader.get("ansible.builtin.password_hash")
    return str(password_hash(value, entry["encrypt"], salt=entry.get("salt"), salt_size=entry.get("salt_size")))
