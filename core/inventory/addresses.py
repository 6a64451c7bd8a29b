"""Host names as inventories write them: with a port, and with ranges such as `web[01:20]` or `db-[a:f]`."""

from __future__ import annotations

import ipaddress
import itertools
import math
import re
from collections.abc import Callable
from string import ascii_letters

from msgspec import Struct

from ..errors import LimitError, ParseError

MAX_HOSTS = 100_000
MAX_RANGE_LENGTH = 255

_BRACKETS = r"\[([^\[\]]*)\]"
_ENDS_IN_PORT = r"(?s)(?P<host>.*):(?P<port>[0-9]{1,10})"
_RANGE = r"(?P<first>[^:]*):(?P<last>[^:]+)(?::(?P<step>[0-9+\-_\s]+))?"
_IP_FIELD = r"(?:\[[^\[\]]*\]|[^:.])+"


def split_port(address: str, *, ranges: bool = False) -> tuple[str, int | None]:
    """The host and its port. What is not an address, with or without a port, is all name."""
    if ":" in address and (found := _read_address(address)) and (ranges or "[" not in found[0]):
        return found
    return address, None


def is_address(text: str) -> bool:
    """Whether it is a host name or an IP address, with or without ranges and a port."""
    return _read_address(text) is not None


def is_ip_address(text: str) -> bool:
    if ":" not in text:
        parts = text.split(".")
        return len(parts) == 4 and all(len(part) <= 3 and part.isdecimal() and int(part) < 256 for part in parts)
    try:
        return ipaddress.IPv6Address(text).scope_id is None
    except ValueError:
        return False


def _read_address(text: str) -> tuple[str, int | None] | None:
    host, port = _cut_port(text)
    default_port = None
    if port is not None and host.startswith("[") and host.endswith("]"):
        text, default_port = host[1:-1], port
        host, port = _cut_port(text)
    if _is_host_name(host):
        return host, default_port if port is None else port
    if _is_ipv6_address(text):  # its last field only looks like a port
        return text, default_port
    return None


def _cut_port(text: str) -> tuple[str, int | None]:
    if ":" in text and (found := re.fullmatch(_ENDS_IN_PORT, text)):
        return found["host"], int(found["port"])
    return text, None


def _is_host_name(text: str) -> bool:
    """An IPv4 address passes too."""
    if "[" in text:
        text = re.sub(_BRACKETS, lambda found: _stand_in(found[0], "[0-9]+", "[A-Za-z]"), text)
    return all(_is_label(label) for label in text.split("."))


def _is_label(text: str) -> bool:
    return text[-1:].isalnum() and text[0] != "-" and all(each.isalnum() or each in "-_" for each in text)


def _is_ipv6_address(text: str) -> bool:
    if ":" not in text:
        return False
    sample = re.sub(_IP_FIELD, lambda field: _stand_in(field[0], "[0-9A-Fa-f]+"), text)
    return ":" in sample and is_ip_address(sample)


def _stand_in(text: str, *bounds: str) -> str:
    """A digit in place of a range whose two ends match one of `bounds`. Other text stays."""
    is_range = any(re.fullmatch(rf"\[{bound}:{bound}(:[0-9]+)?\]", text) for bound in bounds)
    return "0" if is_range else text


class _Range(Struct, frozen=True):
    positions: range
    spell: Callable[[int], str]


def expand_ranges(pattern: str) -> list[str]:
    if "[" not in pattern:
        return [pattern]
    if len(pattern) > MAX_RANGE_LENGTH:
        raise LimitError(f"A host name with a range is longer than the limit of {MAX_RANGE_LENGTH} characters.")
    pieces = re.split(_BRACKETS, pattern)
    if any("[" in fixed for fixed in pieces[::2]):
        raise ParseError("A host range has no closing bracket.")
    ranges = [_read_range(text) for text in pieces[1::2]]
    sizes = [len(each.positions[: MAX_HOSTS + 1]) for each in ranges]
    if 0 in sizes:
        return []
    if math.prod(sizes) > MAX_HOSTS:
        raise LimitError(f"The host range '{pattern}' gives more hosts than the limit of {MAX_HOSTS:,}.")
    choices = [[pieces[0]]]
    for each, fixed in zip(ranges, pieces[2::2], strict=True):
        choices.append([each.spell(position) + fixed for position in each.positions])
    return ["".join(parts) for parts in itertools.product(*choices)]


def _read_range(text: str) -> _Range:
    malformed = ParseError(
        "A host range is malformed.", hint="Write two numbers or two letters, and any step but 0: [1:9], [a:f:2]."
    )
    found = re.fullmatch(_RANGE, text)
    if not found:
        raise malformed
    first, last = found["first"] or "0", found["last"]
    read = _letter_range if first in ascii_letters and last in ascii_letters else _number_range
    try:
        return read(first, last, int(found["step"] or 1))
    except ValueError:
        raise malformed from None


def _letter_range(first: str, last: str, step: int) -> _Range:
    start, stop = ascii_letters.index(first), ascii_letters.index(last) + 1
    if stop <= start:
        raise ParseError("A host range of letters runs backwards.", hint="The order is a to z, then A to Z.")
    return _Range(range(start, stop, step), ascii_letters.__getitem__)


def _number_range(first: str, last: str, step: int) -> _Range:
    positions = range(int(first), int(last) + 1, step)
    if first == "0" or not first.startswith("0"):
        return _Range(positions, str)
    if len(first) != len(last):
        raise ParseError("A host range with leading zeros needs as many digits at each end, as in [001:100].")
    return _Range(positions, lambda number: str(number).zfill(len(first)))
