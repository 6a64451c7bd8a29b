"""The `sequence` lookup: `start=1 end=9 stride=2 format=web%02d`, or the same as `1-9/2:web%02d`."""

from __future__ import annotations

import re
from typing import Any

from ...core.errors import LimitError, TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.templating.materialise import SIZE_LIMIT
from ...core.values.key_values import parse_key_values
from ..options.spec import Parameter
from .common import Options, check_inline, lookup_spec, text_term

_SPEC = lookup_spec(
    start=Parameter("int", default=1),
    end=Parameter("int"),
    count=Parameter("int"),
    stride=Parameter("int", default=1),
    format=Parameter(default="%d"),
)


def sequence(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    requests = [options | _inline_options(text_term(term)) for term in terms]
    if options and not terms:
        requests = [options]
    items = []
    for request in map(_SPEC.parse, requests):
        items += [_formatted(number, request["format"]) for number in _numbers(request)]
    return items


def _inline_options(term: str) -> Options:
    bounds, colon, pattern = term.partition(":")
    if not term or "=" in bounds:
        inline = parse_key_values(term)
        check_inline(inline, _SPEC, lead="There are unrecognized arguments to with_sequence: ")
        return inline
    if not re.fullmatch(r"([^\W_]+-)?[^\W_]+(/[^\W_]+)?", bounds):
        raise TemplateError(f"'{term}' is no sequence.", hint="Write it like 1-9/2:web%02d, or like start=1 end=9.")
    span, _, stride = bounds.partition("/")
    start, _, end = span.rpartition("-")
    inline = {"end": end}
    if start:
        inline["start"] = start
    if stride:
        inline["stride"] = stride
    if colon:
        inline["format"] = pattern
    return inline


def _numbers(request: Options) -> range:
    start, stride, count = request["start"], request["stride"], request["count"]
    if (count is None) == (request["end"] is None):
        rule = "must specify count or end" if count is None else "can't specify both count and end"
        raise TemplateError(f"A sequence has one limit, so you {rule} in with_sequence.")
    if 0 in (stride, count):
        return range(0)
    # Downwards, this gives more numbers than `count`. So does Ansible.
    end = request["end"] if count is None else start + count * stride - 1
    direction = 1 if stride > 0 else -1
    numbers = range(start, end + direction, stride)
    if not numbers:
        advice = "backwards make" if stride > 0 else "forward don't make"
        raise TemplateError(f"{stride:+} never leads from {start} to {end}: to count {advice} stride negative.")
    if numbers[SIZE_LIMIT:]:
        raise LimitError(f"The sequence has more items than the limit of {SIZE_LIMIT:,}.")
    return numbers


def _formatted(number: int, pattern: str) -> str:
    if pattern.count("%") != 1:
        raise TemplateError(f"It has a bad formatting string: {pattern}", hint="Give it one '%', as in web%02d.")
    try:
        return pattern % number
    except (TypeError, ValueError, OverflowError) as error:
        raise TemplateError(f"The format '{pattern}' does not suit the number {number}: {error}.") from None
