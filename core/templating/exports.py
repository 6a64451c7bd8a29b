"""Arguments for a third party's plugin: Python's own containers, unless one holds a part that must wait to be read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..runtime.current import current
from ..source import SourceStr
from ..vault import VaultLockedError
from .lazy import LazyDict, LazyList, Pending, guarded
from .materialise import Exporter
from .rendering import Names
from .values import OMIT, PLAIN_SCALARS, RenderedMapping, lenient, state


class _Postponed(BaseException):
    """Not an `Exception`, so that it passes through templates and plugins."""


def postpone_side_effects() -> None:
    """Call this before a lookup or anything like it, which must not run for an item that no plugin reads."""
    if state.reading_ahead:
        raise _Postponed


class _PluginExporter(Exporter):
    """An item that is undefined, or needs a lookup or a vault password, matters only if the plugin reads it."""

    __slots__ = ()
    ready = PLAIN_SCALARS | {Pending}

    def materialise(self, value: Any, depth: int = 0) -> Any:
        if type(value) is Names:
            later = partial(_read_later, type(self), value)
            return LazyDict({name: Pending(name, later) for name in value})
        return super().materialise(value, depth)

    def _contents(self, value: Any) -> Any:
        if type(value) is LazyList:
            return self._read_ahead(value, range(len(value)))
        if type(value) is LazyDict or isinstance(value, RenderedMapping):
            return dict(zip(value, self._read_ahead(value, value), strict=True))
        return value

    def _read_ahead(self, container: Any, keys: Iterable[Any]) -> list[Any]:
        later = partial(_read_later, type(self), container)
        items = []
        before, state.reading_ahead = state.reading_ahead, True
        try:
            with current.without_waiting():
                for key in keys:
                    try:
                        item = container[key]
                    except (_Postponed, VaultLockedError):
                        item = Pending(key, later)
                    # All hosts' variables are too many to render on the chance.
                    too_large = isinstance(item, RenderedMapping) and isinstance(container, RenderedMapping)
                    items.append(Pending(key, later) if too_large else item)
        finally:
            state.reading_ahead = before
        return items

    def _container(self, value: Any, depth: int) -> Any:
        return guarded(super()._container(value, depth))


class _TrustingExporter(_PluginExporter):
    """For a plugin that may evaluate text that the user wrote."""

    __slots__ = ()
    ready = _PluginExporter.ready | {SourceStr}


class _LookupExporter(_TrustingExporter):
    __slots__ = ()
    dropped = OMIT


def _read_later(exporter: type[Exporter], container: Mapping[Any, Any], key: Any) -> Any:
    with lenient():
        return _export(exporter, container[key])


def _export(exporter: type[Exporter], value: Any) -> Any:
    if type(value) in PLAIN_SCALARS:
        return value
    with lenient():
        return exporter(lambda marker: marker).materialise(value)


export = partial(_export, _PluginExporter)
export_with_trust = partial(_export, _TrustingExporter)
export_for_lookup = partial(_export, _LookupExporter)
