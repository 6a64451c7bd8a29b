"""Reads keys and lines with prompt_toolkit.

The prompt itself is written once, as plain text, and prompt_toolkit draws only what is typed after it.
Its redrawing would repeat the prompt, and mislead a script that waits for those words.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from prompt_toolkit.application import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Size
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import DummyHistory
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import BufferControl, Layout, ScrollOffsets, VSplit, Window
from prompt_toolkit.output import DummyOutput, Output
from prompt_toolkit.output.vt100 import Vt100_Output
from rich.cells import cell_len

from ...core.values.text import clean
from ..asking.form import CTRL_C, CTRL_R, ENTER, ESCAPE, TAB
from .tty import STDIN, Superseded, Tty

_TOOLKIT_NAMES = {ENTER: ("c-m", "c-j"), ESCAPE: ("escape",), TAB: ("tab",), CTRL_C: ("c-c",), CTRL_R: ("c-r",)}
_ESCAPE_SECONDS = 0.03  # an arrow key begins like Esc, and so does Alt with a letter
_TICK_SECONDS = 0.1
_TYPING_PAUSE_SECONDS = 1.0
_FEWEST_COLUMNS = 20
_COLUMNS_BEFORE_CURSOR = 8  # kept in view while a long line scrolls
# From the last column, prompt_toolkit would go back to the row's start, which is the prompt's.
# One character may overhang the field by three columns: a control character is shown as <9b>.
_MARGIN = 5


class Keyboard:
    """For one question. Reading raises Superseded as soon as `is_wanted` is false."""

    def __init__(self, tty: Tty, is_wanted: Callable[[], bool] = lambda: True) -> None:
        self._tty = tty
        self._is_wanted = is_wanted
        self._input = _Input(open(STDIN, encoding="utf-8", closefd=False))  # noqa: SIM115
        clear_typeahead(self._input)

    def read_key(self, keys: Iterable[str], on_tick: Callable[[], None] = lambda: None) -> str:
        """Wait for one of these keys. `on_tick` may write to the terminal meanwhile."""
        return self._run(Layout(Window()), _ending_at(keys), DummyOutput(), on_tick)

    def read_line(self, prompt: str, keys: Iterable[str], *, hidden: bool = False, text: str = "") -> tuple[str, str]:
        """Edit `text` until one of these keys comes. Returns that key and the text."""
        buffer = Buffer(document=Document(text), multiline=False, history=DummyHistory())
        bindings = _ending_at(keys, _editing_keys(buffer))
        field = Window(BufferControl(buffer), height=1, scroll_offsets=ScrollOffsets(left=_COLUMNS_BEFORE_CURSOR))
        layout = Layout(VSplit([field, Window(width=_MARGIN, height=1)]))
        self._tty.start_line(prompt)
        output: Output = DummyOutput()
        if not hidden and self._tty.is_dumb:
            _echo_with_backspaces(self._tty, buffer)
        elif not hidden:
            output = self._rest_of_row(prompt)
        try:
            key = self._run(layout, bindings, output, lambda: None)
        except Superseded:
            if buffer.text:  # the rest of a password must not land in the next question
                self._tty.drain(_TYPING_PAUSE_SECONDS)
            raise
        if not hidden and not self._tty.is_dumb:
            self._tty.write(clean(buffer.text))  # in full: the editor showed what fitted, and has erased it
        return key, buffer.text

    def _rest_of_row(self, prompt: str) -> Output:
        width = self._tty.width
        last_line = clean(prompt).rpartition("\n")[2].expandtabs()
        columns = width - cell_len(last_line) % width
        if columns < _FEWEST_COLUMNS or columns == width:
            self._tty.end_line()
            columns = width
        stream = open(self._tty.output, "w", encoding="utf-8", closefd=False)  # noqa: SIM115
        return Vt100_Output(stream, lambda: Size(rows=1, columns=columns), enable_cpr=False)

    def _run(self, layout: Layout, bindings: KeyBindings, output: Output, on_tick: Callable[[], None]) -> str:
        app: Application[str] = Application(
            layout,
            key_bindings=bindings,
            input=self._input,
            output=output,
            erase_when_done=True,
            terminal_size_polling_interval=None,
        )
        app.ttimeoutlen = _ESCAPE_SECONDS
        app.timeoutlen = _ESCAPE_SECONDS

        async def watch() -> None:
            try:
                while not app.is_done:
                    self._check()
                    on_tick()
                    await asyncio.sleep(_TICK_SECONDS)
            except Exception as error:  # in a task it would only be logged, and the question would stay for ever
                app.exit(exception=error)

        def start_watching() -> None:
            app.create_background_task(watch())

        self._check()
        try:
            key = app.run(pre_run=start_watching, set_exception_handler=False, handle_sigint=False)
        except EOFError:
            raise OSError("the terminal was closed") from None
        self._check()
        return key

    def _check(self) -> None:
        if not self._is_wanted():
            raise Superseded
        self._tty.silence()  # an editor, or the shell after Ctrl-Z and `fg`, has turned the echo back on


class _Input(Vt100Input):
    def raw_mode(self) -> AbstractContextManager[None]:
        """Tty sets the modes, since the echo must stay off between questions too."""
        return nullcontext()


def _ending_at(keys: Iterable[str], bindings: KeyBindings | None = None) -> KeyBindings:
    bindings = bindings or KeyBindings()
    for key in keys:
        for name in _TOOLKIT_NAMES.get(key, (key,)):
            bindings.add(name, eager=key != ESCAPE)(partial(_end, key))
    return bindings


def _end(key: str, event: KeyPressEvent) -> None:
    event.app.exit(result=key)


def _editing_keys(buffer: Buffer) -> KeyBindings:
    """Where a one-line answer differs from prompt_toolkit's Emacs keys."""
    bindings = KeyBindings()
    bindings.add("c-d", filter=Condition(lambda: not buffer.text))(partial(_end, ESCAPE))
    bindings.add("tab")(lambda event: buffer.insert_text("\t"))
    bindings.add("c-l")(lambda event: None)  # it would clear the question away
    bindings.add(Keys.BracketedPaste)(lambda event: buffer.insert_text(" ".join(event.data.splitlines())))
    return bindings


def _echo_with_backspaces(tty: Tty, buffer: Buffer) -> None:
    """For a terminal that knows no escape sequences."""
    shown = ""

    def echo(buffer: Buffer) -> None:
        nonlocal shown
        text = clean(buffer.text)
        kept = len(shown)
        while not text.startswith(shown[:kept]):
            kept -= 1
        tty.write("\b \b" * cell_len(shown[kept:]) + text[kept:])
        shown = text

    buffer.on_text_changed += echo
    echo(buffer)
