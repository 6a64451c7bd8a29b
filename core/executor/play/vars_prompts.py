"""A play's `vars_prompt`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from ...errors import UnansweredError
from ...playbook import keywords
from ...playbook.play import Play
from ...plugin_loader import filter_loader
from ...questions import Question, QuestionKind
from ...runtime import display, vault_reads
from ...source import Origin, origin_of, trusted
from ...values.layers import Layer
from ...variables.manager import VariableManager

Answers = dict[tuple[str, int], str]  # by the variable's name, and which of the prompts for it


class VarsPrompts:
    def __init__(
        self, variables: VariableManager, ask: Callable[[Question], str], answers: Answers, *, can_ask: bool
    ) -> None:
        """It adds to `answers`, and does not ask for those that are there."""
        self._answers = answers
        self._namesakes: Counter[str] = Counter()
        self._variables = variables
        self._ask = ask
        self._can_ask = can_ask
        self._asked: set[Play] = set()

    def ask(self, play: Play) -> None:
        """Does nothing the second time."""
        if play in self._asked:
            return
        self._asked.add(play)
        for written in keywords.as_tuple(play.data.get("vars_prompt")):
            vault_reads.start_over(read=vault_reads.is_in_vaulted_file(play.origin))
            entry = self._variables.templar(play, play.scope).render(written)
            if entry["name"] in self._variables.run_variables.extra.values:
                continue
            self._namesakes[entry["name"]] += 1
            key = entry["name"], self._namesakes[entry["name"]]
            if key not in self._answers:
                self._answers[key] = _hashed(self._answer(entry, origin_of(written)), entry)
            value = self._answers[key]
            if not keywords.convert("unsafe", entry.get("unsafe")):
                value = trusted(value, origin_of(written))
            if vault_reads.happened():  # the answer may be its default
                vault_reads.add_names([entry["name"]])
            play.own_variables.append(Layer("vars_prompt", {entry["name"]: value}))
            play.variables_changed()

    def _answer(self, entry: Mapping[str, Any], origin: Origin | None) -> str:
        name = str(entry["name"])
        default = None if entry.get("default") is None else str(entry["default"])
        private = keywords.convert("private", entry.get("private", True))
        if self._can_ask or self._variables.settings.no_prompt:
            question = Question(
                QuestionKind.VARIABLE,
                subject=name,
                words=str(entry.get("prompt") or name),
                hidden=private,
                confirm=bool(keywords.convert("confirm", entry.get("confirm"))),
                default=default,
                vaulted=vault_reads.happened(),
            )
            return self._ask(question)
        if default is None and private:
            message = f"The play asks for '{name}', but there is nobody to ask."
            raise UnansweredError(message, origin, f"Give it with --extra-vars {name}=VALUE.")
        display.warn(f"Not prompting for '{name}', since there is no terminal to ask on.")
        return str(default)


def _hashed(value: str, entry: Mapping[str, Any]) -> str:
    if not entry.get("encrypt"):
        return value
    password_hash = filter_loader.get("ansible.builtin.password_hash")
    return str(password_hash(value, entry["encrypt"], salt=entry.get("salt"), salt_size=entry.get("salt_size")))
