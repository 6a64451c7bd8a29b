"""The keywords that each part of a playbook takes, and their types."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..errors import ParseError, TemplateError, suggest
from ..runtime.current import current
from ..source import Origin, origin_of, trusted_like
from ..templating import OMIT, Templar
from ..values.convert import to_bool
from ..values.names import check_variable_name, warn_if_reserved


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONNECTION_KEYWORDS = _names("connection port remote_user become become_user become_method become_exe become_flags")
_EVERYWHERE = CONNECTION_KEYWORDS | _names(
    "no_log run_once ignore_errors ignore_unreachable check_mode diff any_errors_fatal throttle timeout debugger"
)
_DELEGATION = _names("delegate_to delegate_facts")
_COMMON = _EVERYWHERE | _names("name vars tags collections environment module_defaults")

# Of these, the nearest that is set wins. `when`, `tags`, `environment` and `module_defaults` add up instead.
INHERITED = _EVERYWHERE | _DELEGATION | {"notify"}
TASK_ONLY = _names("async poll changed_when failed_when until retries delay loop loop_control register")
PLAY = _COMMON | _names(
    "hosts gather_facts gather_subset gather_timeout fact_path vars_files vars_prompt roles handlers "
    "pre_tasks tasks post_tasks force_handlers max_fail_percentage serial strategy order user"
)
PLAYBOOK_IMPORT = _COMMON | {"when"}
ROLE = _COMMON | _DELEGATION | {"role", "when"}
BLOCK = _COMMON | _DELEGATION | _names("block rescue always when notify")
TASK = _COMMON | _DELEGATION | TASK_ONLY | _names("action local_action args when notify")
HANDLER = TASK | {"listen"}
DYNAMIC_INCLUDE = _names(
    "action args collections debugger ignore_errors loop loop_control name no_log register run_once tags timeout "
    "vars when listen"
)
LOOP_CONTROL = _names("loop_var index_var label pause extended extended_allitems break_when")

_BOOLEANS = _names(
    "no_log run_once ignore_errors ignore_unreachable check_mode diff any_errors_fatal become delegate_facts "
    "gather_facts force_handlers extended extended_allitems public allow_duplicates rolespec_validate "
    "private confirm unsafe"
)
_WHOLE_NUMBERS = _names("port throttle timeout async poll retries gather_timeout")
_TEXTS = _names(
    "connection remote_user become_user become_method become_exe become_flags delegate_to strategy fact_path "
    "loop_var index_var"
)

_COMMA_OUTSIDE_TEMPLATES = re.compile(r",(?!(?:(?!\{[{%]).)*[}%]\})", re.DOTALL)


def _whole_number(value: Any) -> int:
    if isinstance(value, int):
        return int(value)
    number = float(value)
    if number != int(number):
        raise ValueError(value)
    return int(number)


def _percentage(value: Any) -> float:
    return float(value.replace("%", "") if isinstance(value, str) else value)


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise TypeError(value)
    return value if isinstance(value, str) else str(value)


def _one_of(*choices: str) -> tuple[Callable[[Any], str], str]:
    return (lambda value: choices[choices.index(value)]), "one of " + ", ".join(choices)


_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    **dict.fromkeys(_BOOLEANS, (to_bool, "a boolean")),
    **dict.fromkeys(_WHOLE_NUMBERS, (_whole_number, "a whole number")),
    **dict.fromkeys(_TEXTS, (_text, "text")),
    "delay": (float, "a number"),
    "pause": (float, "a number"),
    "max_fail_percentage": (_percentage, "a percentage"),
    "debugger": _one_of("always", "never", "on_failed", "on_unreachable", "on_skipped"),
    "order": _one_of("inventory", "sorted", "reverse_sorted", "reverse_inventory", "shuffle"),
}


def convert(name: str, value: Any, origin: Origin | None = None) -> Any:
    if value is None or name not in _TYPES:
        return value
    converter, wanted = _TYPES[name]
    try:
        return converter(value)
    except (ValueError, TypeError, OverflowError):
        given = "this value" if current.no_log else repr(value)
        raise ParseError(f"The keyword '{name}' must be {wanted}, not {given}.", origin_of(name) or origin) from None


def resolve(name: str, candidates: tuple[Any, ...], templar: Templar, default: Any = None) -> Any:
    """The first candidate that is not omitted, rendered and of the keyword's type."""
    for candidate in candidates:
        try:
            value = templar.render(candidate)
        except TemplateError as error:
            error.message = f"Error processing keyword '{name}': {error.message}"
            raise
        if value is not OMIT:
            return default if value is None else convert(name, value, origin_of(candidate))
    return default


def setting(data: Mapping[str, Any], name: str, templar: Templar, default: Any = None) -> Any:
    """A keyword that is not inherited."""
    return resolve(name, (data[name],), templar, default) if name in data else default


def check_known(data: Mapping[Any, Any], allowed: Collection[str], what: str) -> None:
    for key in data:
        if key not in allowed:
            raise ParseError(
                f"'{key}' is not a valid attribute for a {what}.", origin_of(key, data), suggest(key, allowed)
            )


def as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def read_tags(value: Any, place: object) -> tuple[Any, ...]:
    if isinstance(value, str):
        return tuple(trusted_like(tag.strip(), value) for tag in _COMMA_OUTSIDE_TEMPLATES.split(value))
    if isinstance(value, dict) or any(isinstance(tag, dict) for tag in as_tuple(value)):
        raise ParseError("Tags must be a list, or text with commas.", origin_of(value, place))
    return as_tuple(value)


def read_variables(value: Any, place: object) -> Mapping[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise ParseError("'vars' must be specified as a dictionary.", origin_of(value, place))
    for name in value:
        check_variable_name(name, value)
    warn_if_reserved(value)
    return value
