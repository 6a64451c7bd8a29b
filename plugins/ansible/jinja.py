"""Filters and tests written for Ansible: those known to be pure run where the template does, all others in a fork."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping
from functools import cache, partial
from typing import Any

import jinja2
from jinja2.nodes import EvalContext
from jinja2.runtime import Context

from ...core.errors import CallboardError
from ...core.plugin_loader import PluginRef
from ...core.plugin_loader.search import search_path
from ...core.templating.exports import postpone_side_effects
from ...core.templating.values import takes_markers
from . import runtime
from .jinja_functions import call_function, function_in, read_table
from .jinja_names import is_pure, needs_core
from .sidecar.client import plugin_setup, task_process


def load_function(ref: PluginRef) -> Callable[..., Any]:
    call = _in_process(ref) if is_pure(ref.path) else _in_fork(ref)
    return takes_markers(jinja2.pass_context(call))  # the plugin's own marks are read where it is imported


def _in_process(ref: PluginRef) -> Callable[..., Any]:
    function = function_in(plugin_table(ref.path, ref.kind), ref.attribute, ref.kind)

    def call(context: Context, /, *args: Any, **options: Any) -> Any:
        try:
            return call_function(function, partial(_first_argument, context), args, options)
        except SystemExit as error:
            raise CallboardError(runtime.describe(error)) from error

    return call


@cache
def plugin_table(path: str, kind: str) -> Mapping[str, Any]:
    runtime.require_core(f"The {kind} plugin file {path}")
    runtime.start(list(search_path()))
    return read_table(path, kind)


def _in_fork(ref: PluginRef) -> Callable[..., Any]:
    with_core = needs_core(ref.path)

    def call(context: Context, /, *args: Any, **options: Any) -> Any:
        postpone_side_effects()
        scope = context.parent.scope  # type: ignore[attr-defined]
        loader = scope.templar.loader if scope else None
        setup = plugin_setup(ref, loader, needs_core=with_core)
        process = task_process()
        pack = process.references.pack
        services = {"first_argument": lambda wanted: pack(_first_argument(context, wanted))}
        arguments = ref.path, ref.attribute, pack(args), pack(options)
        return process.references.unpack(
            process.call("filters:run", setup, *arguments, loader=loader, services=services)
        )

    call.takes_trust = with_core  # type: ignore[attr-defined]
    return call


def _first_argument(context: Context, wanted: str) -> Any:
    if wanted == "environment":
        return _Environment(context)
    return _WithEnvironment(context if wanted == "context" else context.eval_ctx, context)


class _WithEnvironment:
    """Jinja's context or its evaluation context, whose `environment` is the one that plugins expect."""

    def __init__(self, original: Any, context: Context) -> None:
        self._original = original
        self.environment = _Environment(context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def __getitem__(self, name: str) -> Any:
        return self._original[name]

    def __contains__(self, name: str) -> bool:
        return name in self._original


class _Environment:
    """Jinja's environment, with tables of filters and tests that a plugin can call as plain functions."""

    def __init__(self, context: Context) -> None:
        self._environment = context.environment
        self._context = context
        self.filters = _Table(self._environment.filters, self.call_filter)
        self.tests = _Table(self._environment.tests, self.call_test)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._environment, name)

    def call_filter(self, name: str, value: Any, args: Any = None, kwargs: Any = None, *_: Any, **__: Any) -> Any:
        return self._environment.call_filter(name, value, args, kwargs, self._context)

    def call_test(self, name: str, value: Any, args: Any = None, kwargs: Any = None, *_: Any, **__: Any) -> Any:
        return self._environment.call_test(name, value, args, kwargs, self._context)


class _Table:
    def __init__(self, plugins: Container[str], call: Callable[..., Any]) -> None:
        self._plugins = plugins
        self._call = call

    def __contains__(self, name: str) -> bool:
        return name in self._plugins

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self:
            raise KeyError(name)

        def call(*args: Any, **options: Any) -> Any:
            # A caller that knows the function to want a context passes one, but ours finds its own.
            if isinstance(args[0], _WithEnvironment | _Environment | Context | EvalContext | jinja2.Environment):
                args = args[1:]
            return self._call(name, args[0], args[1:], options)

        return call

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
