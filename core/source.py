"""Values that remember where the user wrote them.

These types also carry trust. Only a `SourceStr` is ever rendered as a template or evaluated as an
expression. Text from a host, a lookup or `!unsafe` is a plain `str`, and so is whatever a string
method returns, so trust is lost by default and never gained by accident.
"""

from __future__ import annotations

from typing import Any, NamedTuple


class Origin(NamedTuple):
    """A place in a file, counted from 1. Line 0 means the whole file, or a source such as `--extra-vars`."""

    path: str
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


class SourceStr(str):
    """Text that the user wrote. Mapping keys are of this type too, which gives every variable a line."""

    __slots__ = ("origin",)
    origin: Origin | None

    def __reduce__(self) -> tuple[Any, ...]:
        return trusted, (str(self), self.origin)

    def __deepcopy__(self, memo: dict[int, Any]) -> SourceStr:
        return self


class SourceDict(dict[Any, Any]):
    origin: Origin | None = None


class SourceList(list[Any]):
    origin: Origin | None = None


def trusted(text: str, origin: Origin | None = None) -> SourceStr:
    """Mark text as the user's own. Never call this on anything that came from a host."""
    marked = SourceStr(text)
    marked.origin = origin
    return marked


def trusted_like(text: str, model: object) -> str:
    """Give a piece cut from `model` the trust and origin that `model` has."""
    return trusted(text, model.origin) if isinstance(model, SourceStr) else text


def origin_of(*values: object) -> Origin | None:
    """The origin of the first value that has one."""
    for value in values:
        if isinstance(value, SourceStr | SourceDict | SourceList) and value.origin:
            return value.origin
    return None
