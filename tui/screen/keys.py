"""Every key of the board. The bindings, the key bar, the help and the command palette are all made from this."""

from __future__ import annotations

from typing import NamedTuple

from textual.binding import Binding, BindingType

from ..asking import held_host
from ..asking.form import Choice


class Key(NamedTuple):
    keys: str  # as Textual names them
    shown: str
    action: str
    description: str
    hint: str = ""  # in the key bar


def _held_key(choice: Choice, action: str, description: str) -> Key:
    return Key(",".join(choice.keys), choice.shown, action, description, choice.label)


# Where two share a key, the first has it whenever it applies.
GROUPS: dict[str, tuple[Key, ...]] = {
    "At the end": (
        Key("s", "s", "summary", "Summary", "summary"),
        Key("r", "r", "rerun", "Run again on failed or marked hosts", "rerun"),
        Key("A", "A", "steer('apply')", "Apply a dry run's plan", "apply"),
    ),
    "Look": (
        Key("n", "n", "failure(1)", "Next failure", "next failure"),
        Key("N", "N", "failure(-1)", "Previous failure"),
        Key("h", "h", "view('hosts')", "Hosts", "hosts"),
        Key("m", "m", "view('map')", "Map of all hosts", "map"),
        Key("t", "t", "view('tasks')", "Tasks", "tasks"),
        Key("C", "C", "view('changes')", "Changes, or a dry run's plan", "changes"),
        Key("l", "l", "view('log')", "Log", "log"),
        Key("w", "w", "view('workers')", "Workers, lock and plugins"),
        Key("slash", "/", "filter", "Filter a list, or search a text", "filter"),
        Key("f", "f", "trouble_only", "Show only what is in trouble", "trouble only"),
        Key("o", "o", "order", "Change the order", "order"),
    ),
    "Act on hosts": (
        Key("space", "Space", "mark", "Mark this host", "mark"),
        Key("exclamation_mark", "!", "command", "Run a command on marked hosts", "command"),
        Key("dollar_sign", "$", "shell", "Open a shell on this host", "shell"),
    ),
    "Steer": (
        Key("p", "p", "steer('pause')", "Pause or resume", "pause"),
        Key("plus", "+", "steer('more_forks')", "One more fork"),
        Key("minus", "-", "steer('fewer_forks')", "One fork fewer"),
        Key("F", "F", "steer('set_forks')", "Set the number of forks"),
        Key("c", "c", "steer('cancel')", "Cancel this host's task", "cancel task"),
        Key("d", "d", "steer('drop')", "Drop this host from the run", "drop host"),
        Key("H", "H", "steer('hold')", "Hold hosts that fail, on or off"),
        Key("ctrl+c", "Ctrl-C", "app.interrupt", "Stop; twice, at once"),
    ),
    "Screen": (
        Key("question_mark", "?", "help", "This list of keys", "help"),
        Key("colon,ctrl+p", ": Ctrl-P", "app.command_palette", "Find a command by name"),
        Key("T", "T", "app.next_theme", "Next theme"),
        Key("q", "q", "steer('quit')", "Quit, or detach", "quit"),
    ),
    "Detail": (
        Key("1", "1", "tab('output')", "Output"),
        Key("2", "2", "tab('diff')", "Diff", "diff"),
        Key("3", "3", "tab('result')", "Result"),
        Key("4", "4", "tab('variables')", "Variables"),
        Key("5", "5", "tab('source')", "Source"),
        Key("equals_sign", "=", "expression", "Try a Jinja expression", "expression"),
        Key("u", "u", "reveal", "Show or hide a secret value"),
        Key("right_square_bracket", "]", "match(1)", "Next match", "next match"),
        Key("left_square_bracket", "[", "match(-1)", "Previous match", "previous"),
        Key("z", "z", "zoom", "Give the detail all the room", "zoom"),
        Key("y", "y", "copy", "Copy to the clipboard", "copy"),
    ),
    "A held host": (
        _held_key(held_host.RETRY, "steer('retry')", "Retry the task"),
        _held_key(held_host.SKIP, "steer('skip')", "Skip the task"),
        _held_key(held_host.FAIL, "steer('fail')", "Let it fail"),
        _held_key(held_host.ARGUMENTS, "steer('edit_arguments')", "Change the arguments"),
        _held_key(held_host.VARIABLES, "steer('edit_variables')", "Set variables"),
        _held_key(held_host.EDIT, "steer('edit_task')", "Open the task in $EDITOR"),
        Key("E", "E", "steer('edit_culprit')", "Open the file that the error names", "edit"),
        Key("R", "R", "steer('retry_all')", "Retry all held hosts", "retry all"),
        Key("S", "S", "steer('skip_all')", "Skip on all held hosts"),
        Key("X", "X", "steer('fail_all')", "Let all held hosts fail"),
    ),
    "Move": (
        Key("up,k", "↑ k", "move(-1)", "Up"),
        Key("down,j", "↓ j", "move(1)", "Down"),
        Key("pageup", "PgUp", "page(-1)", "A page up"),
        Key("pagedown", "PgDn", "page(1)", "A page down"),
        Key("home,g", "Home g", "page(-1000000)", "To the top"),
        Key("end,G", "End G", "page(1000000)", "To the end"),
        Key("left", "←", "step(-1)", "This host's previous task", "earlier task"),
        Key("right", "→", "step(1)", "This host's next task"),
        Key("enter", "Enter", "open", "Open the row", "open"),
        Key("tab", "Tab", "pane(1)", "Next pane", "pane"),
        Key("shift+tab", "⇧Tab", "pane(-1)", "Previous pane"),
        Key("escape", "Esc", "back", "Go back", "back"),
    ),
}
BY_ACTION = {key.action: key for keys in GROUPS.values() for key in keys}


def bindings() -> list[BindingType]:
    # With priority, a key is done before the next is routed: what is typed right after `/` lands in the filter.
    return [Binding(key.keys, key.action, key.description, priority=True) for key in BY_ACTION.values()]
