"""Filters and tests, found through the loaders and called so that undefined values pass through them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context

from ..errors import CallboardError, LimitError, TemplateError
from ..plugin_loader import PluginLoader, PluginRef, filter_loader, test_loader
from ..runtime import display
from ..source import SourceStr
from ..values.convert import type_name
from ..vault import VaultLockedError
from .exports import export, export_with_trust
from .lazy import LazyDict, LazyList, guarded, without_literals
from .markers import presentable
from .values import PLAIN_SCALARS, VIEWS, Marker, MarkerUsedError, refuse_markers, state

BUNDLED = "callboard"
_ORDINARY = PLAIN_SCALARS | {SourceStr, dict, list, LazyDict, LazyList}
_FIRST_ARGUMENT: dict[str, Callable[[Context], Any]] = {
    "context": lambda context: context,
    "eval_context": lambda context: context.eval_ctx,
    "environment": lambda context: context.environment,
}


class _Plugins:
    """As much of a mapping as Jinja needs for `environment.filters`."""

    def __init__(self, loader: PluginLoader) -> None:
        self._loader = loader
        self._adapted: dict[PluginRef, Callable[..., Any]] = {}
        self._by_name: tuple[object, dict[str, Callable[..., Any]]] = None, {}

    def get(self, name: Any) -> Callable[..., Any] | None:
        found, known = self._by_name
        if found is not self._loader.found:  # a role or playbook has brought plugins of its own
            known = {}
            self._by_name = self._loader.found, known
        if name not in known:
            ref = self._loader.find(name) if isinstance(name, str) else None
            if ref is None:
                return None
            if ref not in self._adapted:
                self._adapted[ref] = _Adapter(self._loader.get(name), ref)
            known[name] = self._adapted[ref]
        return known[name]

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if (plugin := self.get(name)) is None:
            raise KeyError(name)
        return plugin

    def __contains__(self, name: object) -> bool:
        return self.get(name) is not None


filters = _Plugins(filter_loader)
tests = _Plugins(test_loader)


def missing_plugin(message: str) -> str:
    """A hint to go with Jinja's complaint about an unknown filter or test."""
    match = re.search(r"No (filter|test) named '([^']+)'", message)
    if match is None:
        return ""
    loader = filter_loader if match[1] == "filter" else test_loader
    return loader.missing(match[2]).hint


def plugin_failed(kind: str, name: str, error: Exception) -> Exception:
    """The error to raise for one that came out of a plugin."""
    if isinstance(error, LimitError | VaultLockedError | RecursionError):
        return error
    cause = error.message if isinstance(error, CallboardError) else str(error)
    hint = error.hint if isinstance(error, CallboardError) else missing_plugin(cause)
    message = f"The {kind} plugin '{name}' failed: {cause or type(error).__name__}"
    return TemplateError(presentable(message), state.origin, presentable(hint))


class _Adapter:
    """Calls one filter or test."""

    # Asking for the context also keeps Jinja from calling the plugin while it compiles.
    jinja_pass_arg = pass_context(lambda: None).jinja_pass_arg  # type: ignore[attr-defined]

    def __init__(self, function: Callable[..., Any], ref: PluginRef) -> None:
        passed = getattr(function, "jinja_pass_arg", None)
        self._function = function
        self._ref = ref
        self._first_argument = _FIRST_ARGUMENT[passed.name] if passed else None
        self._takes_markers = hasattr(function, "takes_markers")
        self._strict = not hasattr(function, "takes_nested_markers")
        self._foreign = ref.finder != BUNDLED
        self._export = export_with_trust if getattr(function, "takes_trust", False) else export
        self._is_test = ref.kind == "test"

    def __call__(self, context: Context, /, *args: Any, **kwargs: Any) -> Any:
        was_strict = state.strict
        try:
            if kwargs or not _ORDINARY.issuperset(map(type, args)):
                if not self._takes_markers:
                    refuse_markers(args, kwargs)
                args = without_literals(args)
                kwargs = {key: without_literals(value) for key, value in kwargs.items()}
            if self._foreign:
                args = tuple(map(self._export, args))
                kwargs = {key: self._export(value) for key, value in kwargs.items()}
            state.strict = self._strict
            if self._first_argument:
                args = self._first_argument(context), *args
            result = self._function(*args, **kwargs)
            if type(result) not in _ORDINARY:
                result = _exhaust(result)
        except MarkerUsedError as used:
            return used.marker
        except Exception as error:
            raise plugin_failed(self._ref.kind, self._ref.name, error) from error
        finally:
            state.strict = was_strict
        if self._is_test and not isinstance(result, (bool, Marker)):
            message = f"The test '{self._ref.name}' gave a value of type '{type_name(result)}', not true or false."
            display.deprecated(message, state.origin)
            return bool(result)
        return result

    def each(self, context: Context, items: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """For `map`, which has checked the arguments. Over `groups.all`, its loop runs hosts-squared times."""
        if self._foreign or not _ORDINARY.issuperset(map(type, items)):
            return [self(context, item, *args, **kwargs) for item in items]
        function = partial(self._function, **kwargs)
        if self._first_argument:
            function = partial(function, self._first_argument(context))
        results = []
        was_strict = state.strict
        state.strict = self._strict
        try:
            for item in items:
                try:
                    result = function(item, *args)
                    results.append(result if type(result) in _ORDINARY else _exhaust(result))
                except MarkerUsedError as used:
                    results.append(used.marker)
        except Exception as error:
            raise plugin_failed(self._ref.kind, self._ref.name, error) from error
        finally:
            state.strict = was_strict
        return results


def _exhaust(result: Any) -> Any:
    """An iterator runs now, so that its errors are the plugin's and its items can be read twice."""
    return guarded(list(result)) if isinstance(result, (Iterator, *VIEWS)) else result
