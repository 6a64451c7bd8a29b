"""The types of an argument spec. Each converts a value, or raises TypeError or ValueError."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ....core.values.convert import to_bool, type_name
from ....core.values.sizes import parse_size

_FIELD = r"""(?:\\.|"[^"]*"|'[^']*'|[^, ])+"""
_QUOTING = r"""\\(.)|"([^"]*)"|'([^']*)'"""


def _refusal(value: object, wanted: str) -> TypeError:
    return TypeError(f"<class '{type_name(value)}'> cannot be converted to {wanted}")


def _to_str(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else str(value)


def _to_int(value: Any) -> int:
    if isinstance(value, int):
        return value
    try:
        number = float(value)
        if number.is_integer():
            return int(value) if str(value).isdecimal() else int(number)
    except (TypeError, ValueError):
        pass
    raise TypeError(f'"{value!r}" cannot be converted to an int')


def _to_float(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise _refusal(value, "a float") from None


def _to_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, str | int | float):
        return str(value).split(",")
    raise _refusal(value, "a list")


def _to_dict(value: Any) -> dict[Any, Any]:
    if isinstance(value, dict):
        return value
    if not isinstance(value, str):
        raise _refusal(value, "a dict")
    if value.startswith("{"):
        return _parse_dict(value)
    if "=" not in value:
        raise TypeError("dictionary requested, could not parse JSON or key=value")
    fields = [re.sub(_QUOTING, r"\1\2\3", field).partition("=") for field in re.findall(_FIELD, value)]
    if not all(equals for _, equals, _ in fields):
        raise TypeError('unable to evaluate string in the "key=value" format as dictionary')
    return {key: item for key, _, item in fields}


def _parse_dict(text: str) -> dict[Any, Any]:
    import ast

    for parse in (json.loads, ast.literal_eval):
        try:
            if isinstance(value := parse(text), dict):
                return value
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
    raise TypeError("unable to evaluate string as dictionary")


def _to_json(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    raise _refusal(value, "a json string")


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "raw": lambda value: value,
    "str": _to_str,
    "path": lambda value: os.path.expanduser(os.path.expandvars(_to_str(value))),
    "bool": to_bool,
    "int": _to_int,
    "float": _to_float,
    "list": _to_list,
    "dict": _to_dict,
    "json": _to_json,
    "jsonarg": _to_json,
    "bytes": parse_size,
    "bits": partial(parse_size, bits=True),
}
