"""The special values that templates deal in, and the state of the thread that renders."""

from __future__ import annotations

import threading
from collections.abc import Callable, ItemsView, Iterable, KeysView, Mapping, ValuesView
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from ..errors import CallboardError
from ..source import Origin, SourceStr

if TYPE_CHECKING:
    from .rendering import TemplateScope

HEADER = "#jinja2:"
TEXT_LIMIT = 128 * 1024 * 1024
ABSENT: Any = object()
PLAIN_SCALARS = frozenset({str, int, float, bool, type(None)})

VIEWS = (KeysView, ValuesView, ItemsView)

Function = TypeVar("Function", bound=Callable[..., Any])


class _OmitType:
    def __repr__(self) -> str:
        return "<<Omit>>"

    def __reduce__(self) -> str:
        return "OMIT"


OMIT: Any = _OmitType()


class Marker:
    """Stands for a value that is undefined or could not be made. It travels freely, and raises when used."""

    __slots__ = ()

    def _error(self) -> CallboardError:
        raise NotImplementedError


class MarkerUsedError(Exception):
    """Unwinds to the nearest filter, test, call or template, whose result then is the marker."""

    def __init__(self, marker: Marker) -> None:
        super().__init__()
        self.marker = marker

    def __str__(self) -> str:
        return self.marker._error().message


def refuse_markers(args: Iterable[object], kwargs: Mapping[str, object]) -> None:
    """Raise MarkerUsedError if an argument of a call is a marker."""
    for argument in (*args, *kwargs.values()):
        if isinstance(argument, Marker):
            raise MarkerUsedError(argument)


class RenderedMapping(Mapping[str, Any]):
    """A mapping whose values are ready for a template: they are never wrapped or rendered again."""

    __slots__ = ()

    def _unread(self, key: Any) -> Any:
        """An item that may still be `Pending`, or else ABSENT. Its underscore hides it from templates."""
        return ABSENT

    def _expect(self, keys: list[Any]) -> None:
        """These are about to be read."""


class VaultedText(str):
    """A decrypted inline vault value. `to_yaml` writes it encrypted again, and `vault_encrypted` knows it."""

    __slots__ = ("_envelope",)
    _envelope: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return vaulted_text, (str(self), self._envelope)


def vaulted_text(text: str, envelope: bytes) -> VaultedText:
    marked = VaultedText(text)
    marked._envelope = envelope
    return marked


class EmbeddedTemplate(str):
    """A string literal with a template inside it. Only lookups and conditionals render these."""

    __slots__ = ()


class _State(threading.local):
    scope: TemplateScope | None = None  # of the innermost template
    origin: Origin | None = None  # likewise
    strict = False  # a plugin is running that must not be handed a marker from inside a container
    reading_ahead = False  # a plugin's argument is being rendered, though the plugin may never read this part

    def __init__(self) -> None:
        self.nesting: list[int] = []  # the ids of the templates being rendered, whichever host they belong to


state = _State()


class _Strictness:
    __slots__ = ("_before", "_strict")

    def __init__(self, strict: bool) -> None:
        self._strict = strict

    def __enter__(self) -> None:
        self._before, state.strict = state.strict, self._strict

    def __exit__(self, *_: object) -> None:
        state.strict = self._before


strict = partial(_Strictness, True)  # meanwhile, reading a marker from a container raises
lenient = partial(_Strictness, False)


def takes_markers(function: Function) -> Function:
    """Let a plugin be called with undefined arguments. Otherwise such a call's result is undefined."""
    function.takes_markers = True  # type: ignore[attr-defined]
    return function


def takes_nested_markers(function: Function) -> Function:
    """Let a plugin read undefined values from the containers that it is given."""
    function.takes_nested_markers = True  # type: ignore[attr-defined]
    return function


def looks_like_template(text: str) -> bool:
    if "{" in text and ("{{" in text or "{%" in text or "{#" in text):
        return True
    return text.startswith(HEADER)


def is_template(value: object) -> bool:
    return type(value) is SourceStr and looks_like_template(value)


def has_template(value: object) -> bool:
    if isinstance(value, dict):
        return any(map(has_template, value.values()))
    if isinstance(value, list | tuple):
        return any(map(has_template, value))
    return is_template(value)
