"""Filters that choose a value, and so may be handed an undefined one."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.markers import Undefined
from ...core.templating.values import Marker, state, takes_markers
from ...core.values.convert import type_name

_TRUE = ("yes", "on", "true", "1")
_FALSE = ("no", "off", "false", "0")


@takes_markers
def default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    if isinstance(value, Marker):
        return default_value if isinstance(value, Undefined) else value
    return default_value if boolean and not value else value


@takes_markers
def mandatory(a: Any, msg: str | None = None) -> Any:
    if not isinstance(a, Undefined):
        return a
    name = f" {a._undefined_name!r}" if a._undefined_name is not None else ""
    raise TemplateError(f"Mandatory variable{name} not defined." if msg is None else str(msg))


@takes_markers
def ternary(value: Any, true_val: Any, false_val: Any, none_val: Any = None) -> Any:
    if value is None and none_val is not None:
        return none_val
    return true_val if value else false_val


@takes_markers
def type_debug(obj: Any) -> str:
    if isinstance(obj, Marker):
        return "UndefinedMarker" if isinstance(obj, Undefined) else "CapturedExceptionMarker"
    return type_name(obj)


def to_bool(value: Any) -> bool:
    word = str(int(value)) if isinstance(value, int) else value.lower() if isinstance(value, str) else None
    if word in _TRUE or word in _FALSE:
        return word in _TRUE
    result = bool(value == 1)
    display.deprecated(f"The `bool` filter coerced an invalid value ({type_name(value)}) to {result}.", state.origin)
    return result
