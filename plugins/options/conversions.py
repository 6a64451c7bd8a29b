"""The types that a parameter may have. Each converts a value, or raises TypeError or ValueError.

Roles read these reasons in `argument_errors`.
"""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ...core.values.convert import to_bool, type_name
from ...core.values.sizes import parse_size

Conversion = Callable[[Any], Any]

_PAIR = r"""(?:\\.|"[^"]*"|'[^']*'|[^, ])+"""
_QUOTING = r"""\\(.)|"([^"]*)"|'([^']*)'"""


def _wrong_type(value: object, wanted: str) -> TypeError:
    return TypeError(f"<class '{type_name(value)}'> cannot be converted to {wanted}")


def _to_str(value: object) -> str:
    """Plain text, which is never templated again."""
    if isinstance(value, bytes):
        return value.decode()
    return "" if value is None else str(value)


def _to_path(value: object) -> str:
    return os.path.expanduser(os.path.expandvars(_to_str(value)))


def _to_int(value: Any) -> int:
    if isinstance(value, int):
        return value
    with suppress(TypeError, ValueError):
        if str(value).removeprefix("-").isdecimal():  # a float would round a long one
            return int(value)
        if float(value).is_integer():
            return int(float(value))
    raise TypeError(f'"{value!r}" cannot be converted to an int')


def _to_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise _wrong_type(value, "a float") from None


def _to_list(value: object) -> list[Any]:
    if not isinstance(value, list | tuple | str | int | float):
        raise _wrong_type(value, "a list")
    return list(value) if isinstance(value, list | tuple) else str(value).split(",")


def _to_dict(value: object) -> dict[Any, Any]:
    if isinstance(value, str):
        value = _read_literal(value) if value.startswith("{") else _read_pairs(value)
    if not isinstance(value, dict):
        raise _wrong_type(value, "a dict")
    return value


def _read_literal(text: str) -> dict[Any, Any]:
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            value = read(text)
            if isinstance(value, dict):
                return value
    raise TypeError("the text starts with a brace, but is not a dictionary in JSON or Python")


def _read_pairs(text: str) -> dict[str, str]:
    if "=" not in text:
        raise TypeError("the text is neither JSON nor key=value pairs")
    pairs = {}
    for written in re.findall(_PAIR, text):
        key, equals, value = re.sub(_QUOTING, r"\1\2\3", written).partition("=")
        if not equals:
            raise TypeError("each part of the text must have the form key=value")
        pairs[key] = value
    return pairs


def _to_json(value: object) -> str:
    if not isinstance(value, str | list | dict):
        raise _wrong_type(value, "a json string")
    return value.strip() if isinstance(value, str) else json.dumps(value, default=str)


def string(value: object) -> str:
    """As a type: text only, which stays trusted if it was."""
    if not isinstance(value, str):
        raise TypeError("it is not a string and conversion is not allowed, so put it in quotes")
    return value


def dictionary(value: object) -> dict[Any, Any]:
    """As a type: a dictionary only, where "dict" also reads one from text."""
    if not isinstance(value, dict):
        raise TypeError("it must have keys and values")
    return value


CONVERSIONS: dict[str, Conversion] = {
    "bits": partial(parse_size, bits=True),
    "bool": to_bool,
    "bytes": parse_size,
    "dict": _to_dict,
    "float": _to_float,
    "int": _to_int,
    "json": _to_json,
    "jsonarg": _to_json,
    "list": _to_list,
    "path": _to_path,
    "raw": lambda value: value,
    "str": _to_str,
}

# As a type: whatever is not a word for yes means no, which is how Ansible reads most options of actions and lookups.
LENIENT_BOOL: Conversion = partial(to_bool, strict=False)
