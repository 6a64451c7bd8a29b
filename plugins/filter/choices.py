"""Filters that choose a value, and so may be handed an undefined one."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.markers import Undefined
from ...core.templating.materialise import plain
from ...core.templating.values import Marker, state, takes_markers
from ...core.values.convert import type_name

_BOOLEAN_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


@takes_markers
def default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    if isinstance(value, Marker):
        return default_value if isinstance(value, Undefined) else value
    return default_value if boolean and not value else value


@takes_markers
def mandatory(a: Any, msg: str | None = None) -> Any:
    if not isinstance(a, Undefined):
        return a
    if msg is not None:
        raise TemplateError(str(msg))
    if a._undefined_name is None:
        raise TemplateError("Mandatory variable not defined.")
    raise TemplateError(f"Mandatory variable {a._undefined_name!r} not defined.")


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


def bool_filter(value: Any) -> bool:
    """It knows fewer words than keywords and options do ("y" is false here), and never refuses a value."""
    if isinstance(value, str | int):
        meaning = _BOOLEAN_WORDS.get(str(value).lower())
        if meaning is not None:
            return meaning
    guess = bool(plain(value) == 1)  # true of 1.0 alone
    message = f"The `bool` filter took a value of type '{type_name(value)}' that is not a boolean as {guess}."
    display.deprecated(message, state.origin)
    return guess
