"""Turns the YAML parser's complaints into a cause, a place and advice. No message quotes the file."""

from __future__ import annotations

import re

import yaml

from ..errors import CallboardError, ParseError
from ..source import Origin
from .limits import too_deep

UNQUOTED_TEMPLATE = "A value that starts with '{{' reads as a mapping: the template is missing quotes."
QUOTE_THE_TEMPLATE = 'Put quotes around the whole value: "{{ name }}/path".'
_SPECIAL_SPACE = re.compile(r"^[ -]*(?:[\w.]+:)?[\xa0\u2000-\u200b]")
_LONGEST_LINE_STUDIED = 500


def explain(error: Exception, text: str, path: str) -> CallboardError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        origin = Origin(path, error.problem_mark.line + 1, error.problem_mark.column + 1)
        if "maximum nesting depth" in str(error.problem):  # the scanner reads ahead, and may meet its own limit first
            return too_deep(origin)
        return _explain_syntax(error, text, origin)
    if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
        position = found.start()
        line = text.count("\n", 0, position) + 1
        column = position - text.rfind("\n", 0, position)
        origin = Origin(path, line, column)
        return ParseError(f"YAML parsing failed: The character U+{ord(found[0]):04X} is not allowed.", origin)
    return ParseError("YAML parsing failed: The text is not valid Unicode.", Origin(path))


def _explain_syntax(error: yaml.MarkedYAMLError, text: str, origin: Origin) -> ParseError:
    problem = " ".join(part for part in (error.context, error.problem) if part)
    problem = f"{problem[:1].upper()}{problem[1:]}."
    lines = [line[:_LONGEST_LINE_STUDIED] for line in text.split("\n")[: origin.line]]
    for number, line in list(enumerate(lines, 1))[-2:]:  # the parser may only notice on the next line
        if found := _SPECIAL_SPACE.search(line):
            cause = "YAML parsing failed: A no-break or other special space stands where a plain one must."
            return ParseError(cause, Origin(origin.path, number, found.end()))
    line = lines[-1] if len(lines) == origin.line else ""
    if mistake := _likely_mistake(line[: origin.column - 1], line[origin.column - 1 :], problem):
        cause, advice = mistake
        return ParseError(f"YAML parsing failed: {cause}", origin, f"{advice} The parser said: {problem}")
    hint = ""
    if error.context_mark and error.context_mark.line + 1 != origin.line:
        hint = f"What it was reading starts on line {error.context_mark.line + 1}."
    return ParseError(f"YAML parsing failed: {problem}", origin, hint)


def _likely_mistake(accepted: str, refused: str, problem: str) -> tuple[str, str] | None:
    """A cause and advice, from the line's text on each side of the place where the parser stopped."""
    before_template, braces, _ = accepted.partition("{{")
    if braces and before_template.rstrip()[-1:] in ("", ":", "-"):
        return UNQUOTED_TEMPLATE, QUOTE_THE_TEMPLATE
    if refused.startswith("```"):
        return "This line is a Markdown code fence.", "Remove it."
    if refused.startswith("\t"):
        return "Tabs cannot indent YAML.", "Indent with spaces."
    if refused.startswith(":") and ": " in accepted:
        return "Colons end a key, and this line already has one.", "Put quotes around the whole value."
    if accepted.rstrip().endswith(("'", '"')) and "flow" not in problem:
        cause = "The same quote that opens this value closes it before its end."
        return cause, "Put the other kind of quotes around the whole value."
    return None
