"""The `sequence` lookup: `start=1 end=9 stride=2 format=web%02d`, or the same as `1-9/2:web%02d`."""

from __future__ import annotations

import re
from typing import Any

from ...core.errors import LimitError, TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.templating.materialise import SIZE_LIMIT
from ...core.values.key_values import parse_key_values
from .common import Options, whole_number

_NUMBER = r"0?x?[0-9a-f]+"
_SHORT_FORM = re.compile(
    rf"(?:(?P<start>{_NUMBER})-)?(?P<end>{_NUMBER})(?:/(?P<stride>{_NUMBER}))?(?::(?P<format>.+))?", re.IGNORECASE
)
_OPTIONS = ("start", "end", "count", "stride", "format")


def sequence(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if options and not terms:
        return _generate(options)
    return [item for term in terms for item in _generate(options | _parse(term))]


def _parse(term: Any) -> Options:
    if not isinstance(term, str):
        raise TemplateError(f"unknown error parsing with_sequence arguments: {term!r} is not a string")
    if match := _SHORT_FORM.fullmatch(term):
        return {name: value for name, value in match.groupdict().items() if value is not None}
    given = parse_key_values(term)
    if unknown := [str(name) for name in given if name not in _OPTIONS]:
        raise TemplateError(f"unrecognized arguments to with_sequence: {unknown}")
    return given


def _generate(options: Options) -> list[str]:
    start, stride = whole_number(options, "start", 1), whole_number(options, "stride", 1)
    end, count = whole_number(options, "end", None), whole_number(options, "count", None)
    pattern = str(options.get("format", "%d"))
    if end is None and count is None:
        raise TemplateError("must specify count or end in with_sequence")
    if end is not None and count is not None:
        raise TemplateError("can't specify both count and end in with_sequence")
    if pattern.count("%") != 1:
        raise TemplateError(f"bad formatting string: {pattern}")
    if count == 0 or stride == 0:
        return []
    if count is not None:
        end = start + count * stride - 1
    if stride > 0 and end < start:
        raise TemplateError("to count backwards make stride negative")
    if stride < 0 and end > start:
        raise TemplateError("to count forward don't make stride negative")
    numbers = range(start, end + (1 if stride > 0 else -1), stride)
    if len(numbers) > SIZE_LIMIT:
        raise LimitError(f"The sequence has more items than the limit of {SIZE_LIMIT:,}.")
    try:
        return [pattern % number for number in numbers]
    except (TypeError, ValueError):
        raise TemplateError(f"problem formatting {start!r} with {pattern!r}") from None
