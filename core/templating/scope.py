"""The variables as one rendering sees them: each is prepared when it is first read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import CallboardError, LimitError, TemplateError, UnansweredError, VaultError
from ..source import SourceDict, SourceList, SourceStr
from ..vault import VaultLockedError, VaultValue
from .lazy import LazyDict, LazyList, Pending
from .values import OMIT, PLAIN_SCALARS, Marker, RenderedMapping, VaultedText, looks_like_template, state

if TYPE_CHECKING:
    from .templar import Templar

NESTING_LIMIT = 100
ABSENT: Any = object()

_PATH = re.compile(r"\s*([A-Za-z]\w*(?:\.[A-Za-z]\w*)*)\s*", re.ASCII)
_NOT_VARIABLES = frozenset({"true", "false", "none", "True", "False", "None", "not", "self"})
DICT_ATTRIBUTES = frozenset(dir(dict))
_DICTS = (dict, SourceDict)
_LISTS = (list, SourceList)


@lru_cache(maxsize=8192)
def simple_path(expression: str) -> tuple[str, ...] | None:
    """The names in an expression such as `user.home`, which needs no compiler; otherwise None."""
    if match := _PATH.fullmatch(expression):
        path = tuple(match[1].split("."))
        if path[0] not in _NOT_VARIABLES and DICT_ATTRIBUTES.isdisjoint(path[1:]):
            return path
    return None


@lru_cache(maxsize=8192)
def _simple_parts(template: str) -> tuple[str | tuple[str, ...], ...] | None:
    """A one-line template of only text and simple paths, cut into those; otherwise None."""
    if "\n" in template or "\r" in template or "{%" in template or "{#" in template or template[0] == "#":
        return None
    first, *rest = template.split("{{")
    parts: list[str | tuple[str, ...]] = [first]
    for piece in rest:
        expression, closed, text = piece.partition("}}")
        if not closed or (path := simple_path(expression)) is None:
            return None
        parts += path, text
    return tuple(filter(None, parts))


class Scope:
    __slots__ = ("_active", "_known", "on_marker", "templar")

    def __init__(self, templar: Templar, on_marker: Callable[[Marker], str] | None = None) -> None:
        self.templar = templar
        self.on_marker = on_marker  # gives the text that stands for a marker, where one must not raise
        self._known: dict[str, Any] = {}
        self._active: set[int] = set()

    def get(self, name: str) -> Any:
        """A variable as a template sees it, or ABSENT."""
        if name in self._known:
            return self._known[name]
        raw = self.templar.variables.get(name, ABSENT)
        if type(raw) in PLAIN_SCALARS:
            return raw
        if raw is ABSENT:
            return OMIT if name == "omit" else AllVariables(self) if name == "vars" else ABSENT
        value = self._known[name] = self.prepare(raw)
        return value

    def follow(self, path: tuple[str, ...]) -> Any:
        """The value at a simple path, or ABSENT if it takes more than plain keys to get there."""
        if len(path) == 1:
            return self.get(path[0])
        if path[0] in self._known:
            return ABSENT
        raw = self.templar.variables.get(path[0], ABSENT)
        for key in path[1:]:
            if type(raw) not in _DICTS:
                return ABSENT
            raw = raw.get(key, ABSENT)
        return raw if raw is ABSENT else self.prepare(raw)

    def prepare(self, raw: Any) -> Any:
        """Render a template, decrypt a vault value, or make a lazy copy of a container. Failures become markers."""
        kind = type(raw)
        if kind is SourceStr:
            return self._render(raw) if looks_like_template(raw) else raw
        if kind in PLAIN_SCALARS:
            return raw
        if isinstance(raw, dict):
            if PLAIN_SCALARS.issuperset(map(type, raw.values())):
                return dict(raw)
            return LazyDict(zip(raw, self._deferred(raw.values()), strict=True))
        if isinstance(raw, list):
            return list(raw) if PLAIN_SCALARS.issuperset(map(type, raw)) else LazyList(self._deferred(raw))
        if kind is VaultValue:
            return self._reveal(raw)
        if kind is tuple:
            return tuple(map(self.prepare, raw))
        return set(raw) if kind is set else raw

    def _deferred(self, items: Any) -> list[Any]:
        return [item if type(item) in PLAIN_SCALARS else Pending(item, self) for item in items]

    def _reveal(self, value: VaultValue) -> Any:
        try:
            return VaultedText(self.templar.loader.vault.reveal(value))
        except VaultLockedError:
            raise
        except (VaultError, UnansweredError) as error:
            from .markers import Undecryptable

            return Undecryptable(error)

    def _render(self, template: SourceStr) -> Any:
        identity = id(template)
        if identity in self._active:
            return _failure(TemplateError(_LOOP, template.origin, _LOOP_HINT))
        depth = state.depth
        if depth >= NESTING_LIMIT:
            raise too_deep(template)
        self._active.add(identity)
        state.depth = depth + 1
        try:
            parts = _simple_parts(template)
            if parts is None or (value := self._join(parts)) is ABSENT:
                from .engine import render_text

                value = render_text(self, template)
            return value
        finally:
            state.depth = depth
            self._active.discard(identity)

    def _join(self, parts: tuple[str | tuple[str, ...], ...]) -> Any:
        if len(parts) == 1:
            return self.follow(parts[0])  # type: ignore[arg-type]
        pieces = []
        for part in parts:
            # Only names are tried here: their values are kept, so nothing is rendered twice if we give up.
            value = part if isinstance(part, str) else self._text_at(part)
            if not isinstance(value, str | int | float) or (isinstance(value, str) and len(value) > 65536):
                return ABSENT
            pieces.append(str(value))
        return "".join(pieces)

    def _text_at(self, path: tuple[str, ...]) -> Any:
        value = self.get(path[0])
        for key in path[1:]:
            if not isinstance(value, dict):
                return ABSENT
            strict, state.strict = state.strict, False
            try:
                value = value.get(key, ABSENT)
            finally:
                state.strict = strict
        return value


_LOOP = "Recursive loop detected in template: its value depends on itself, so it has no limit."
_LOOP_HINT = "A variable cannot be defined in terms of itself, even at another level of precedence."


def too_deep(template: object) -> LimitError:
    message = f"Recursive loop detected in template: values nest deeper than the limit of {NESTING_LIMIT} levels."
    return LimitError(message, getattr(template, "origin", None))


def _failure(error: CallboardError) -> Any:
    from .markers import Failure

    return Failure(error)


class AllVariables(RenderedMapping):
    """The `vars` variable."""

    __slots__ = ("_scope",)

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._scope.get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._scope.templar.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._scope.templar.variables)

    def __len__(self) -> int:
        return sum(1 for _ in self)
