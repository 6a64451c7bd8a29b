"""Arguments written as text (`key=value` and --extra-vars), and the rules for names, booleans and merging."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import display
from .errors import CallboardError, OptionsError, ParseError
from .settings import unquote
from .source import Origin, origin_of, trusted, trusted_like

if TYPE_CHECKING:
    from .loader import DataLoader
    from .settings import Settings

_COMMAND_KEYS = frozenset(
    {"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}
)
_JINJA_BRACKETS = (("{{", "}}"), ("{%", "%}"), ("{#", "#}"))
_JINJA_WORDS = frozenset({"true", "false", "none", "True", "False", "None", "not"})
# Ansible's keywords and the functions of templates.
_RESERVED_NAMES = frozenset(
    """action always any_errors_fatal args async async_val become become_exe become_flags become_method become_user
    block changed_when check_mode collections connection cycler debugger delay delegate_facts delegate_to dict diff
    environment fact_path failed_when force_handlers gather_facts gather_timeout handlers hosts ignore_errors
    ignore_unreachable joiner lipsum local_action lookup loop loop_control loop_with max_fail_percentage
    module_defaults name namespace no_log notify now omit order poll port post_tasks pre_tasks q query range register
    remote_user rescue retries roles run_once serial strategy tags tasks throttle timeout undef until vars_files
    vars_prompt when with_""".split()  # noqa: SIM905
)
_QUOTE = re.compile(r"""(?<!\\)['"]""")
_SEPARATOR = re.compile(r"(?<=[^\\])=")
_ESCAPE = r"""\\(?:U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|N\{[^}]+\}|[\\'"abfnrtv])"""
_TRUE = frozenset({"y", "yes", "on", "1", "true", "t", 1})
_FALSE = frozenset({"n", "no", "off", "0", "false", "f", 0})


def parse_key_values(text: str, *, free_form: bool = False) -> dict[str, Any]:
    """Split `a=1 b="x y" free text`. The free text goes to `_raw_params`, with its spacing.

    With `free_form`, as for command and shell, only their own keys are split off.
    """
    arguments: dict[str, Any] = {}
    free_text: list[str] = []
    for written in split_words(text):
        word = _unescape(written)
        if "=" not in word:
            kept = written
        elif not (separator := _SEPARATOR.search(word)):
            kept = word.replace("\\=", "=")
        elif free_form and word[: separator.start()] not in _COMMAND_KEYS:
            kept = written
        else:
            key, value = word[: separator.start()].strip(), word[separator.end() :].strip()
            arguments[trusted_like(key, text)] = trusted_like(unquote(value), text)
            continue
        if free_text and not free_text[-1].endswith("\n"):
            free_text.append(" ")
        if kept or free_text:
            free_text.append(kept)
    if free_text:
        arguments["_raw_params"] = trusted_like("".join(free_text), text)
    return arguments


def split_words(text: str) -> list[str]:
    """Split at spaces and line breaks that are outside quotes and Jinja brackets.

    A word keeps the line break or the further spaces that follow it, so that a script can be put together again.
    """
    words: list[list[str]] = []
    nesting = _Nesting()

    def extend_last(more: str) -> None:
        if not words:
            words.append([])
        words[-1].append(more)

    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        continued = False
        for position, piece in enumerate(line.split(" ")):
            if not piece:
                if position:
                    extend_last(" ")
            elif piece == "\\" and not nesting.quote:
                continued = True
            else:
                if nesting.is_open():
                    extend_last(f" {piece}" if position else piece)
                else:
                    words.append([piece])
                nesting.read(piece)
        if number < len(lines) and not continued:
            extend_last("\n")
    if nesting.is_open():
        message = "failed at splitting arguments, either an unbalanced jinja2 block or quotes"
        raise ParseError(f"{message}." if origin_of(text) else f"{message}: {text}", origin_of(text))
    return ["".join(word) for word in words]


class _Nesting:
    """The quote and the Jinja brackets that are open so far."""

    def __init__(self) -> None:
        self.quote = ""
        self._depths = [0] * len(_JINJA_BRACKETS)

    def is_open(self) -> bool:
        return bool(self.quote) or any(self._depths)

    def read(self, piece: str) -> None:
        for mark in _QUOTE.findall(piece):
            if not self.quote:
                self.quote = mark
            elif mark == self.quote:
                self.quote = ""
        if "{" in piece or "}" in piece:
            for index, (opening, closing) in enumerate(_JINJA_BRACKETS):
                self._depths[index] = max(0, self._depths[index] + piece.count(opening) - piece.count(closing))


def _unescape(word: str) -> str:
    def decode(escape: re.Match[str]) -> str:
        try:
            return codecs.decode(escape[0], "unicode-escape")
        except UnicodeError:
            return escape[0]

    return re.sub(_ESCAPE, decode, word) if "\\" in word else word


def load_extra_vars(settings: Settings, loader: DataLoader) -> dict[str, Any]:
    variables: dict[str, Any] = {}
    for option in filter(None, settings.extra_vars):
        variables = combine(variables, _read_extra_vars(option, loader), settings.hash_behaviour == "merge")
    warn_if_reserved(variables)
    return variables


def _read_extra_vars(option: str, loader: DataLoader) -> Mapping[str, Any]:
    if option.startswith("@"):
        data = loader.load(os.path.abspath(os.path.expanduser(option[1:])))
    elif option[0] in "/.":
        raise OptionsError(f"Please prepend extra_vars filename '{option}' with '@'.")
    elif option[0] in "[{":
        data = loader.parse(option, "--extra-vars")
    else:
        data = parse_key_values(trusted(option, Origin("--extra-vars")))
    if not isinstance(data, dict):
        what = f"'{option}'" if option.startswith("@") else "The value"  # a value may hold a password
        raise OptionsError(f"Invalid extra vars option supplied. {what} could not be made into a dictionary.")
    return data


def combine(low: Mapping[Any, Any], high: Mapping[Any, Any], merge: bool) -> dict[Any, Any]:
    """`high` over `low`. With `merge` (hash_behaviour), mappings under the same key are combined too."""
    combined = {**low, **high}
    if len(combined) < len(low) + len(high):  # a dict keeps its first key, but the winner's key has the right origin
        winners = {key: key for key in high}
        combined = {winners.get(key, key): value for key, value in combined.items()}
    if merge:
        for key, value in high.items():
            if isinstance(value, Mapping) and isinstance(below := low.get(key), Mapping):
                combined[key] = combine(below, value, merge)
    return combined


def is_variable_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name.isascii() and name not in _JINJA_WORDS


def check_variable_name(name: object) -> None:
    if not is_variable_name(name):
        hint = "Variable names must be strings starting with a letter or underscore character, and contain only "
        hint += "letters, numbers and underscores."
        kind = "" if isinstance(name, str) else f" of type '{type(name).__name__}'"
        raise CallboardError(f"Invalid variable name '{name}'{kind}.", origin_of(name), hint)


def warn_if_reserved(variables: Mapping[Any, Any]) -> None:
    if not _RESERVED_NAMES.isdisjoint(variables):
        for name in filter(_RESERVED_NAMES.__contains__, variables):
            display.warn(f"Found variable using reserved name '{name}'.", origin_of(name))


def to_bool(value: object) -> bool:
    """Ansible's strict boolean. Raises ValueError for anything else."""
    word = value.strip().lower() if isinstance(value, str) else value
    if isinstance(word, str | int | float) and (word in _TRUE or word in _FALSE):
        return word in _TRUE
    raise ValueError(f"The value {value!r} is not a valid boolean. Valid booleans include: yes, no, true, false, 1, 0.")
