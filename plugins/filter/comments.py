"""The `comment` filter, which sets text in a comment of some language."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.values.convert import type_name

_MARGINS = {"plain": "# ", "c": "// ", "cblock": " * ", "erlang": "% ", "xml": " - "}
_BRACKETS = {"cblock": ("/*", " */"), "xml": ("<!--", "-->")}


def comment(text: str, style: str = "plain", *, newline: str = "\n", **options: Any) -> str:
    """From the top: the `beginning`, `prefix` lines, the text behind its `decoration`, `postfix` lines, the `end`."""
    if style not in _MARGINS:
        raise TemplateError(f"Invalid style {style!r}. Use one of {', '.join(_MARGINS)}.")
    if not isinstance(text, str):
        raise TemplateError(f"It needs text, not a value of type '{type_name(text)}'.")
    margin = options.get("decoration", _MARGINS[style])
    opening, closing = _BRACKETS.get(style, ("", ""))
    prefix = options.get("prefix", margin.rstrip())
    postfix = options.get("postfix", margin.rstrip())

    lines = _line_if_any(options.get("beginning", opening))
    # An empty prefix means no line, so a blank line is asked for with a line end.
    above = [""] if prefix == newline else _line_if_any(prefix)
    lines += above * int(options.get("prefix_count", 1))
    lines += _behind_margin(text.split(newline), margin)
    lines += [postfix] * options.get("postfix_count", 1)
    lines += _line_if_any(options.get("end", closing))
    return newline.join(lines)


def _line_if_any(value: Any) -> list[str]:
    return [str(value)] if value else []


def _behind_margin(lines: list[str], margin: str) -> list[str]:
    """A line that ends in the margin, as an empty one does, loses the margin's trailing space. The last keeps it."""
    trailing_space = margin.removeprefix(margin.rstrip())
    indented = [margin + line for line in lines]
    for number, line in enumerate(indented[:-1]):
        if line.endswith(margin):
            indented[number] = line.removesuffix(trailing_space)
    return indented
