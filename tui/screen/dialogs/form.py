"""Renders a form: its title, its notes and its keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from string import ascii_lowercase
from typing import ClassVar

from textual.binding import Binding, BindingType

from ....core.commands import Command
from ...asking.confirmations import QuitForm, StopForm
from ...asking.form import CTRL_R, ENTER, ESCAPE, TAB, Form, Note
from ...model.monitor import Monitor
from ..widgets.formats import text_lines
from ..widgets.lines import Line, one_line
from ..widgets.painter import Painter
from .base import Dialog, Hint

# Ctrl-C is not here: the app takes it, whatever is open.
_TEXTUAL_NAMES = {ENTER: "enter", ESCAPE: "escape", TAB: "tab,shift+tab", CTRL_R: "ctrl+r"}
_TEXTUAL_NAMES |= {letter: letter for letter in ascii_lowercase}
_LONGEST_QUOTE = 2_000
_ROWS_BESIDE_A_QUOTE = 16


class FormDialog(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [Binding(name, f"press('{key}')") for key, name in _TEXTUAL_NAMES.items()]

    def __init__(self, painter: Painter, form: Form, send: Callable[[Command], None]) -> None:
        super().__init__(painter)
        self.form = form
        self._send = send

    def text(self) -> Iterator[Line]:
        yield self.heading()
        yield from self.note_lines()
        yield []

    def heading(self) -> Line:
        role = "waiting bold" if self.is_question else "accent bold"
        return [(one_line(self.form.title), role), (f"  {one_line(self.form.subject)}", "bold")]

    def note_lines(self) -> Iterator[Line]:
        for note in self.form.notes():
            yield from self.draw_note(note)

    def draw_note(self, note: Note) -> list[Line]:
        match note.tone:
            case "info":
                return [[(one_line(note.text), "muted")]]
            case "warning":
                return list(text_lines(f"! {note.text}", "changed"))
            case "error":
                return [[(f"✗ {one_line(note.text)}", "failed bold")]]
            case "quote":
                return self._draw_quote(note)

    def hints(self) -> list[Hint]:
        return [Hint(choice.shown, choice.label, f"press('{choice.keys[0]}')") for choice in self.form.choices()]

    def action_press(self, key: str) -> None:
        self.press(key)

    def press(self, key: str, typed: str = "") -> None:
        if self.done:
            return
        commands = self.form.press(key, typed)
        if commands is None:
            self.sync()
            return
        for command in commands:
            self._send(command)
        self.after_answer()

    def after_answer(self) -> None:
        self.close()

    def _draw_quote(self, note: Note) -> list[Line]:
        # The end is where a prompt asks; and no prompt may push the field off the screen.
        size = self.app.size
        rows = max(2, size.height - _ROWS_BESIDE_A_QUOTE)
        length = min(_LONGEST_QUOTE, rows * size.width)
        lines = list(text_lines(note.text[-length:]))[-rows:]
        if not note.speaker:
            return lines
        quoted: list[Line] = [[(f"{one_line(note.speaker)} says:", "muted")]]
        for line in lines:
            quoted.append([("  │ ", "muted"), *((text, "italic") for text, _ in line)])
        return quoted


class StopDialog(FormDialog):
    def __init__(self, painter: Painter, monitor: Monitor, send: Callable[[Command], None], *, leaving: bool) -> None:
        self._monitor = monitor
        self._offers_detach = leaving and monitor.can_detach
        super().__init__(painter, self._present_form(), send)

    def sync(self) -> None:
        self.done |= self._monitor.board.ended
        self.form = self._present_form()
        super().sync()

    def _present_form(self) -> Form:
        board = self._monitor.board
        if self._offers_detach:
            return QuitForm(self._monitor.unattended_limit if board.steering.paused else None)
        return StopForm(len(board.running))
