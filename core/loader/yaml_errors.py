"""Turns the YAML parser's complaints into a cause, a place and advice. No message quotes the file."""

from __future__ import annotations

import re

import yaml

from ..errors import CallboardError, ParseError
from ..source import Origin
from .limits import too_deep

_LEAD = r"\s*(?:-\s+)*(?:[^\s'\"{\[#][^#]*?:\s+)?"  # the dashes and the key before a value
_MISTAKES = (
    (r" *\t", "Tabs are usually invalid in YAML.", "Indent with spaces."),
    (r"\s*```", "This line is a Markdown code fence.", "Remove it."),
    (
        _LEAD + r"\{\{.*\}\}",
        "This may be an issue with missing quotes around a template block.",
        'Put quotes around the whole value: "{{ name }}/path".',
    ),
    (
        r"\s*(?:-\s+)*[\w.-]+:\s+[^\s'\"{\[|>#][^#]*:(?:\s|$)",
        "Colons in unquoted values must be followed by a non-space character.",
        "Put quotes around the whole value.",
    ),
    (
        _LEAD + r"(['\"])(?:(?!\1)[^\\]|\\.)*\1\s*[^\s:#,\]}]",
        "Values starting with a quote must end with the same quote, and not contain that quote.",
        "Put the other kind of quotes around the whole value.",
    ),
)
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
        origin = Origin(path, text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position))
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
    for pattern, cause, hint in _MISTAKES:
        if re.match(pattern, line):
            return ParseError(f"YAML parsing failed: {cause}", origin, f"{hint} The parser said: {problem}")
    hint = ""
    if error.context_mark and error.context_mark.line + 1 != origin.line:
        hint = f"What it was reading starts on line {error.context_mark.line + 1}."
    return ParseError(f"YAML parsing failed: {problem}", origin, hint)
