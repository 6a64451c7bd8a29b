"""A line to type in."""

from __future__ import annotations

from textual.widgets import Input


class Field(Input):
    def __init__(self, value: str = "", *, hidden: bool = False, placeholder: str = "") -> None:
        super().__init__(value, placeholder, password=hidden, select_on_focus=False)
        self.cursor_blink = False  # an open question must cost no painting

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Both would send the secret to the terminal, as a clipboard request.
        return not (self.password and action in ("copy", "cut"))

    def on_mount(self) -> None:
        self.cursor_position = len(self.value)
