"""Values as playbooks write them: booleans, and the names of types."""

from __future__ import annotations

_TRUE = frozenset({"y", "yes", "on", "1", "true", "t", 1})
_FALSE = frozenset({"n", "no", "off", "0", "false", "f", 0})


def to_bool(value: object, *, strict: bool = True) -> bool:
    """A boolean as playbooks write it. Anything else raises ValueError, or without `strict` is false."""
    word = value.strip().lower() if isinstance(value, str) else value
    if isinstance(word, str | int | float) and (word in _TRUE or word in _FALSE):
        return word in _TRUE
    if strict:
        raise ValueError(f"The value {value!r} is not a valid boolean. Write true or false.")
    return False


def type_name(value: object) -> str:
    """The name of a value's type as a playbook knows it, without our own subclasses."""
    for kind in type(value).__mro__:
        if kind in (str, dict, list) and type(value).__module__.startswith("callboard."):
            return kind.__name__
    return type(value).__name__
