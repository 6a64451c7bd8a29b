"""The rules for the names of variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..errors import ParseError
from ..runtime import display
from ..source import origin_of

_JINJA_WORDS = frozenset({"true", "false", "none", "True", "False", "None", "not"})
# Ansible's keywords and the functions of templates.
_RESERVED_NAMES = frozenset(
    """action always any_errors_fatal args async async_val become become_exe become_flags become_method become_user
    block changed_when check_mode collections connection cycler debugger delay delegate_facts delegate_to dict diff
    environment fact_path failed_when force_handlers gather_facts gather_timeout handlers hosts ignore_errors
    ignore_unreachable joiner lipsum local_action lookup loop loop_control loop_with max_fail_percentage
    module_defaults name namespace no_log notify now omit order poll port post_tasks pre_tasks q query range register
    remote_user rescue retries roles run_once serial strategy tags tasks throttle timeout undef until vars_files
    vars_prompt when with_""".split()  # noqa: SIM905
)


def is_variable_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name.isascii() and name not in _JINJA_WORDS


def check_variable_name(name: object, place: object = None, *, strict: bool = True) -> None:
    """`place` gives the origin if the name has none. Without `strict`, as for inventories, a bad name only warns."""
    if is_variable_name(name):
        return
    if strict:
        hint = "A name has only letters, digits and underscores, and does not start with a digit."
        raise ParseError(f"Invalid variable name {name!r}.", origin_of(name, place), hint)
    shown = str(name).partition(": ")[0]  # in an INI file, `password: a=b` has part of the value in its name
    display.deprecated(f"Accepting inventory variable with invalid name '{shown}'.", origin_of(name, place))


def warn_if_reserved(variables: Mapping[Any, Any]) -> None:
    if not _RESERVED_NAMES.isdisjoint(variables):
        for name in filter(_RESERVED_NAMES.__contains__, variables):
            display.warn(f"Found variable using reserved name '{name}'.", origin_of(name))
