"""Host names as inventories write them: with a port, and with ranges such as `web[01:20]` or `db-[a:f]`."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Sequence

from ..errors import LimitError, ParseError

MAX_HOSTS = 100_000
MAX_RANGE_LENGTH = 255

_BRACKETED_WITH_PORT = r"\[(.+)\]:([0-9]{1,10})"
_WITH_PORT = r"((?:[^:\[\]]|\[[^\]]*\])*):([0-9]{1,10})"
_RANGE = r"(?i)\[(?:[a-z]:[a-z]|[0-9]+:[0-9]+)(?::[0-9]+)?\]"
_HEX_RANGE = r"(?i)(?<![^:.])\[[0-9a-f]+:[0-9a-f]+(?::[0-9]+)?\](?![^:.])"
_LABEL = re.compile(r"\w[\w-]*(?<![_-])")
_BRACKETS = r"\[([^\[\]]*)\]"


def split_port(address: str, *, ranges: bool = False) -> tuple[str, int | None]:
    """The host and its port. What is not an address, with or without a port, is all name."""
    return parse_address(address, ranges=ranges) or (address, None)


def parse_address(address: str, *, ranges: bool = False) -> tuple[str, int | None] | None:
    host, port = address, None
    for form in (_BRACKETED_WITH_PORT, _WITH_PORT) if ":" in address else ():
        if found := re.fullmatch(form, host):
            host, port = found[1], int(found[2])
    if "[" in host and not ranges:
        return None
    is_name = all(_LABEL.fullmatch(label) for label in (re.sub(_RANGE, "0", host) if "[" in host else host).split("."))
    return (host, port) if is_name or is_ip_address(re.sub(_HEX_RANGE, "0", host)) else None


def is_ip_address(text: str) -> bool:
    if ":" not in text:
        parts = text.split(".")
        return len(parts) == 4 and all(len(part) <= 3 and part.isdecimal() and int(part) < 256 for part in parts)
    import ipaddress

    try:
        return ipaddress.IPv6Address(text).scope_id is None
    except ValueError:
        return False


def expand_ranges(pattern: str) -> list[str]:
    if "[" not in pattern:
        return [pattern]
    if len(pattern) > MAX_RANGE_LENGTH:
        raise LimitError(f"A host name with a range is longer than the limit of {MAX_RANGE_LENGTH} characters.")
    pieces = re.split(_BRACKETS, pattern)
    if any("[" in fixed for fixed in pieces[::2]):
        raise ParseError("A host range has no closing bracket.")
    ranges = [_parse_range(text) for text in pieces[1::2]]
    sizes = [len(values[: MAX_HOSTS + 1]) for values, _ in ranges]
    if 0 in sizes:
        return []
    if math.prod(sizes) > MAX_HOSTS:
        raise LimitError(f"The host range '{pattern}' gives more hosts than the limit of {MAX_HOSTS:,}.")
    choices = [[pieces[0]]]
    for (values, width), fixed in zip(ranges, pieces[2::2], strict=True):
        choices.append([str(value).zfill(width) + fixed for value in values])
    return list(map("".join, itertools.product(*choices)))


def _parse_range(text: str) -> tuple[Sequence[int | str], int]:
    """The values, and the width to which zeros pad them."""
    bounds = text.split(":")
    if len(bounds) not in (2, 3):
        raise ParseError("A host range must be begin:end or begin:end:step.")
    begin, end, step = bounds[0] or "0", bounds[1], bounds[2] if len(bounds) == 3 else "1"
    if not end:
        raise ParseError("A host range must specify end value.")
    width = len(begin) if begin[0] == "0" and len(begin) > 1 else 0
    if width and width != len(end):
        raise ParseError("A host range must specify equal-length begin and end formats.")
    from string import ascii_letters

    first, last = ascii_letters.find(begin), ascii_letters.find(end)
    if first > last >= 0:
        raise ParseError("A host range must have begin <= end.")
    try:
        if first >= 0 and last >= 0:
            return ascii_letters[first : last + 1 : int(step)], 0
        return range(int(begin), int(end) + 1, int(step)), width
    except ValueError:
        raise ParseError("A host range needs two numbers or two letters, and a step other than 0.") from None
