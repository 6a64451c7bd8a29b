"""Raw values made ready for templates, each when it is first read. Simple templates are rendered without Jinja."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from ..errors import CallboardError, LimitError, TemplateError, VaultError
from ..source import SourceDict, SourceStr, origin_of
from ..vault import VaultLockedError, VaultValue
from .lazy import RAW_CONTAINERS, LazyDict, LazyList, Pending, peek, reach, resolve
from .values import ABSENT, OMIT, PLAIN_SCALARS, Marker, RenderedMapping, looks_like_template, state, vaulted_text

if TYPE_CHECKING:
    from .templar import Templar

NESTING_LIMIT = 100
TEMPLATE_LIMIT = 100_000

_PATH = re.compile(r"\s*([A-Za-z]\w*(?:\.[A-Za-z]\w*)*)\s*", re.ASCII)
_NOT_VARIABLES = frozenset({"true", "false", "none", "True", "False", "None", "not", "self"})
_ALWAYS_DEFINED = ("vars", "omit")
DICT_ATTRIBUTES = frozenset(dir(dict))
_DICTS = (dict, SourceDict)
_PREPARED = PLAIN_SCALARS | {LazyDict, LazyList}
_LONGEST_SIMPLE_PART = 65536
_LOOP = "Recursive loop detected in template: its value depends on itself, which would go past any limit."
_LOOP_HINT = "A variable cannot be defined in terms of itself, even at another level of precedence."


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
        path = simple_path(expression)
        if not closed or path is None:
            return None
        parts += path, text
    return tuple(filter(None, parts))


class Rendering:
    """What the templates that make up one value have in common."""

    __slots__ = ("active", "count", "on_marker", "templar")

    def __init__(self, templar: Templar, on_marker: Callable[[Marker], str] | None = None) -> None:
        self.templar = templar
        self.on_marker = on_marker  # gives the text that stands for a marker, where one must not raise
        self.active: set[int] = set()
        self.count = 0

    def prepare(self, raw: Any) -> Any:
        """Render a template, decrypt a vault value, or make a lazy copy of a container. Failures become markers."""
        kind = type(raw)
        if kind is SourceStr:
            return self._render(raw) if looks_like_template(raw) else raw
        if kind in _PREPARED:
            return raw
        if isinstance(raw, dict):
            items = self._deferred(raw.values())
            return LazyDict(zip(raw, items, strict=True)) if items else dict(raw)
        if isinstance(raw, list):
            items = self._deferred(raw)
            return LazyList(items) if items else list(raw)
        if kind is VaultValue:
            return self._reveal(raw)
        if kind is tuple:
            return tuple(map(self.prepare, raw))
        return set(raw) if kind is set else raw

    def follow(self, path: tuple[str, ...]) -> Any:
        """The value at a simple path, or ABSENT if it takes more than plain keys to get there."""
        raw = self.templar.variables.get(path[0], ABSENT)
        for key in path[1:]:
            if type(raw) not in _DICTS:
                return ABSENT
            raw = raw.get(key, ABSENT)
        return raw if raw is ABSENT else self.prepare(raw)

    def _deferred(self, raw_items: Collection[Any]) -> list[Any] | None:
        """The items, with each that needs work put off until it is read. None if none does."""
        if PLAIN_SCALARS.issuperset(map(type, raw_items)):
            return None
        prepare = self.prepare
        items = []
        lazy = False
        for item in raw_items:
            kind = type(item)
            if kind in PLAIN_SCALARS or (kind is SourceStr and "{" not in item and "#" not in item):
                items.append(item)
            else:
                items.append(Pending(item, prepare))
                lazy = True
        return items if lazy else None

    def _reveal(self, value: VaultValue) -> Any:
        try:
            return vaulted_text(self.templar.loader.vault.reveal(value), value.envelope)
        except VaultLockedError:
            raise
        except VaultError as error:
            from .markers import Undecryptable

            return Undecryptable(error, value.envelope)

    def _render(self, template: SourceStr) -> Any:
        identity = id(template)
        nesting = state.nesting
        if identity in self.active:
            return _failure(TemplateError(_LOOP, template.origin, _LOOP_HINT))
        if len(nesting) >= NESTING_LIMIT:
            raise too_deep(template)
        self.count += 1
        if self.count > TEMPLATE_LIMIT:
            raise LimitError(f"One value needs more templates than the limit of {TEMPLATE_LIMIT:,}.", template.origin)
        self.active.add(identity)
        nesting.append(identity)
        try:
            parts = _simple_parts(template)
            if parts and len(parts) == 1:
                value = self.follow(parts[0])  # type: ignore[arg-type]
                if value is not ABSENT:
                    return value
            scope = TemplateScope(self)
            value = scope.join(parts) if parts and len(parts) > 1 else ABSENT
            return _engine().render_text(scope, template) if value is ABSENT else value
        except NestingError as error:
            # Only the loop's outermost turn gives a marker. If every turn did, a loop that forks would never end.
            if error.template_id != identity or identity in nesting[:-1]:
                raise
            return _failure(error)
        finally:
            nesting.pop()
            self.active.discard(identity)


class TemplateScope:
    """The variables of one template. As in Ansible, each is prepared once here, and afresh for any other template."""

    __slots__ = ("_known", "rendering", "templar")

    def __init__(self, rendering: Rendering) -> None:
        self.rendering = rendering
        self.templar = rendering.templar
        self._known: dict[str, Any] = {}

    def get(self, name: str) -> Any:
        """A variable as a template sees it, or ABSENT."""
        value = self.unread(name)
        return resolve(value) if type(value) is Pending else value

    def unread(self, name: str) -> Any:
        """Like `get`, but a container may be `Pending`."""
        if name in self._known:
            return self._known[name]
        raw = self.templar.variables.get(name, ABSENT)
        if type(raw) in PLAIN_SCALARS:
            return raw
        if raw is ABSENT:
            if name == "vars":
                return self._known.setdefault(name, AllVariables(self.rendering))
            return OMIT if name == "omit" else ABSENT
        prepare = self.rendering.prepare
        value = self._known[name] = Pending(raw, prepare) if type(raw) in RAW_CONTAINERS else prepare(raw)
        return value

    def join(self, parts: tuple[str | tuple[str, ...], ...]) -> Any:
        """The text of a simple template, or ABSENT if a part of it is not a short text or a number."""
        pieces = []
        for part in parts:
            value = part if isinstance(part, str) else self._at(part)
            if not isinstance(value, (str, int, float)):
                return ABSENT
            text = str(value)
            if len(text) > _LONGEST_SIMPLE_PART:
                return ABSENT
            pieces.append(text)
        return "".join(pieces)

    def _at(self, path: tuple[str, ...]) -> Any:
        value = self.unread(path[0])
        for key in path[1:]:
            item = reach(value, key)
            if item is ABSENT and isinstance(value := resolve(value), dict):
                item = peek(value, key, ABSENT)
            value = item
        return resolve(value)


class Names(Mapping[str, Any]):
    """What a template can name: values set by the templates around it, then variables, then Jinja's globals."""

    __slots__ = ("globals", "local", "scope")

    def __init__(self, scope: TemplateScope | None, local: Mapping[str, Any], globals: Mapping[str, Any]) -> None:
        self.scope = scope
        self.local = local
        self.globals = globals

    def with_local(self, local: Mapping[str, Any]) -> Names:
        return Names(self.scope, local, self.globals)

    def __getitem__(self, name: str) -> Any:
        if name in self.local:
            return self.local[name]
        value = self.scope.get(name) if self.scope else ABSENT
        return self.globals[name] if value is ABSENT else value

    def __contains__(self, name: object) -> bool:
        if name in self.local or name in self.globals:
            return True
        return self.scope is not None and (name in _ALWAYS_DEFINED or name in self.scope.templar.variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def _names(self) -> dict[str, None]:
        variables = (*self.scope.templar.variables, *_ALWAYS_DEFINED) if self.scope else ()
        return dict.fromkeys(map(str, (*self.globals, *variables, *self.local)))


@cache
def _engine() -> Any:
    from . import engine

    return engine


class NestingError(LimitError):
    template_id = 0


def too_deep(template: object) -> NestingError:
    message = f"Recursive loop detected in template: values nest deeper than the limit of {NESTING_LIMIT} levels."
    error = NestingError(message, origin_of(template))
    error.template_id = id(template)
    return error


def _failure(error: CallboardError) -> Any:
    from .markers import Failure

    return Failure(error)


class AllVariables(RenderedMapping):
    """The `vars` variable."""

    __slots__ = ("_known", "_raw", "_rendering")

    def __init__(self, rendering: Rendering) -> None:
        templar = rendering.templar
        self._rendering = rendering
        self._raw = templar.variables if templar.listed is None else templar.listed
        self._known: dict[str, Any] = {}  # read or added

    def __getitem__(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self._rendering.prepare(self._raw[name])
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in self._known or name in self._raw

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._raw, *self._known]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def update(self, *args: Any, **items: Any) -> None:
        """Old templates keep their state here."""
        self._known.update(*args, **items)


AllVariables.__name__ = "dict"  # for `type_debug` and messages
