"""The options that change Jinja's syntax for one template: a task's, and those of a `#jinja2:` first line."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from types import UnionType
from typing import Any

from ..errors import TemplateError, suggest
from .values import HEADER

_OPTION_TYPES: dict[str, type | UnionType] = {
    "block_start_string": str,
    "block_end_string": str,
    "variable_start_string": str,
    "variable_end_string": str,
    "comment_start_string": str,
    "comment_end_string": str,
    "line_statement_prefix": str | None,
    "line_comment_prefix": str | None,
    "trim_blocks": bool,
    "lstrip_blocks": bool,
    "newline_sequence": str,
    "keep_trailing_newline": bool,
}
_STARTS = {"block_start_string": "{%", "variable_start_string": "{{", "comment_start_string": "{#"}
_HEADER_LINE = re.compile(rf"{HEADER}(?P<entries>.*)\n")
_ENTRY = re.compile(r"\s*(?P<name>\w+)\s*:\s*(?P<value>.*?)\s*")
_HEADER_HINT = f"Write a line such as `{HEADER} trim_blocks: False, comment_start_string: '<#'`, with Python's values."


def has_markup(text: str, options: Mapping[str, Any]) -> bool:
    return text.startswith(HEADER) or any(str(start) in text for start in _starts(options))


def split_header(text: str) -> tuple[dict[str, Any], str]:
    """The options in a template's header, if it has one, and the rest of it."""
    if header := _HEADER_LINE.match(text):
        entries = header["entries"].split(",")  # even at a comma in quotes, as Ansible does
        return dict(map(_read_entry, entries)), text[header.end() :]
    if text.startswith(HEADER):
        raise TemplateError(f"The '{HEADER}' header must be on a line of its own, above the template.")
    return {}, text


def _read_entry(entry: str) -> tuple[str, Any]:
    if parts := _ENTRY.fullmatch(entry):
        with suppress(ValueError, SyntaxError):
            return parts["name"], ast.literal_eval(parts["value"])
    raise TemplateError(f"{entry.strip()!r} in the '{HEADER}' header is not a name and a value.", hint=_HEADER_HINT)


def check_options(options: Mapping[str, Any]) -> None:
    for name, value in options.items():
        if name not in _OPTION_TYPES:
            raise TemplateError(f"There is no template option {name!r}.", hint=suggest(name, _OPTION_TYPES))
        if not isinstance(value, _OPTION_TYPES[name]):
            raise TemplateError(f"The template option {name!r} cannot be {value!r}.")
    if options.get("newline_sequence", "\n") not in ("\n", "\r", "\r\n"):
        raise TemplateError("newline_sequence must be \\n, \\r or \\r\\n.")
    if len(set(_starts(options))) < len(_STARTS):
        raise TemplateError("Blocks, variables and comments each need a start string of their own.")


def _starts(options: Mapping[str, Any]) -> list[Any]:
    return [options.get(name, usual) for name, usual in _STARTS.items()]
