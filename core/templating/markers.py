"""Undefined values and deferred failures."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from types import FrameType
from typing import Any

import jinja2
from jinja2.utils import missing

from ..errors import CallboardError, UndefinedError, suggest
from ..source import Origin
from ..values.convert import type_name
from ..values.masking import mask
from .values import Marker, MarkerUsedError, state


class _Strict(Marker, jinja2.StrictUndefined):
    """Reading a part of a marker gives the marker. Any other use raises."""

    __slots__ = ()

    def __init__(self, hint: str | None = None, obj: Any = missing, name: Any = None) -> None:
        super().__init__(hint, obj, name, exc=MarkerUsedError)  # type: ignore[arg-type]

    @property
    def _undefined_message(self) -> Any:
        """Each of Jinja's operators raises `exc` with this as its argument."""
        return self

    # Jinja lets these through.
    __abs__ = __index__ = __format__ = __repr__ = jinja2.Undefined._fail_with_undefined_error

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("jinja_pass_arg", "unsafe_callable", "alters_data"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: Any) -> Any:
        return self


class Undefined(_Strict):
    __slots__ = ("_origin", "_scope")

    def __init__(self, hint: str | None = None, obj: Any = missing, name: Any = None, exc: Any = None) -> None:
        super().__init__(hint, obj, name)
        origin = state.origin
        if origin and not origin.line:
            origin = place_in_file(_running_frames())
        self._origin = origin
        self._scope = state.scope

    def _error(self) -> CallboardError:
        name, owner = self._undefined_name, self._undefined_obj
        known: Iterable[Any] = ()
        if self._undefined_hint:
            message = str(self._undefined_hint)
        elif owner is missing:
            message = f"{name!r} is undefined"
            known = self._scope.templar.variables if self._scope else ()
        elif not isinstance(name, str) and not (isinstance(owner, Sized) and owner):
            message = f"{type_name(owner)} object has no element {name!r}"
        else:
            message = f"object of type {type_name(owner)!r} has no attribute {name!r}"
            known = owner if isinstance(owner, Mapping) else (word for word in dir(owner) if word[0] != "_")
        hint = suggest(name, (word for word in known if word != name)) if isinstance(name, str) else ""
        return UndefinedError(presentable(message), self._origin, presentable(hint))


def _running_frames() -> Iterator[tuple[FrameType, int]]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame, frame.f_lineno
        frame = frame.f_back


def place_in_file(frames: Iterable[tuple[FrameType, int]]) -> Origin | None:
    """The line of a template file that the first of these frames to run a template has reached."""
    for frame, line in frames:
        if template := frame.f_globals.get("__jinja_template__"):
            line = template.get_corresponding_lineno(line) + template.header_lines
            if template.name:
                return Origin(template.filename, line)
            if template.is_file and state.origin:
                return Origin(state.origin.path, line)
            break
    return state.origin


class Failure(_Strict):
    """An error in a value that the template may never use. `default` and `defined` do not hide it."""

    __slots__ = ("_cause",)

    def __init__(self, cause: CallboardError) -> None:
        super().__init__()
        self._cause = cause

    def _error(self) -> CallboardError:
        return self._cause


class Undecryptable(Failure):
    __slots__ = ("_envelope",)

    def __init__(self, cause: CallboardError, envelope: bytes) -> None:
        message = f"Attempt to use undecryptable variable: {cause.message}"
        super().__init__(type(cause)(message, cause.origin, cause.hint))
        self._envelope = envelope


_OWN_TYPES = re.compile(r"\b(?:(?:Source|Literal)(Str|Dict|List)|VaultedText|EmbeddedTemplate)\b")


def presentable(message: str) -> str:
    """A message without decrypted values, and with types under the names that a playbook knows."""
    return _OWN_TYPES.sub(lambda match: (match[1] or "str").lower(), mask(message, sensitive=True))
