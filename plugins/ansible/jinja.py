"""Filters and tests written for Ansible. They are plain functions, and are called in the process that templates."""

from __future__ import annotations

import datetime
import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Container, Iterator, Mapping
from types import ModuleType
from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context

from ...core.errors import CallboardError, UndefinedError
from ...core.plugin_loader import PluginRef
from ...core.plugin_loader.search import core_folder, search_path
from ...core.source import Origin, SourceStr
from . import runtime
from .folders import read_file
from .jinja_names import ENTRY_POINTS

_IMPORTS_ANSIBLE = re.compile(rb"^\s*(?:from|import)\s+ansible", re.MULTILINE)
_UNCHANGED = frozenset({str, int, float, bool, bytes, type(None), datetime.date, datetime.datetime})
_UNTAGGED: dict[type, Callable[[Any], Any]] = {
    str: "".join,
    int: int,
    float: float,
    bytes: bytes,
    tuple: tuple,
    set: set,
}


def load_function(ref: PluginRef) -> Callable[..., Any]:
    function = plugin_table(ref.path, ref.kind).get(ref.attribute)
    if not callable(function):
        raise CallboardError(f"The {ref.kind} plugin '{ref.name}' is not a function.", Origin(ref.path))

    first_argument = getattr(function, "jinja_pass_arg", None)
    wants_environment = getattr(first_argument, "name", "") == "environment"

    @functools.wraps(function)  # keeps the mark by which it asks for Jinja's context
    def call(*args: Any, **options: Any) -> Any:
        if wants_environment:
            args = (_Environment(args[0]), *args[1:])
        try:
            return _plain(function(*args, **options))
        except SystemExit as error:
            raise CallboardError(runtime.describe(error)) from error
        except Exception as error:
            if runtime.is_undefined_error(error) and not isinstance(error, CallboardError):
                raise UndefinedError(str(error)) from error
            raise

    return pass_context(call) if wants_environment else call


class _Environment:
    """Jinja's environment, with tables of filters and tests that a plugin can call as plain functions."""

    def __init__(self, context: Context) -> None:
        environment = context.environment
        self._environment = environment
        self.filters = _Table(environment.filters, functools.partial(environment.call_filter, context=context))
        self.tests = _Table(environment.tests, functools.partial(environment.call_test, context=context))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._environment, name)


class _Table:
    def __init__(self, plugins: Container[str], call: Callable[..., Any]) -> None:
        self._plugins = plugins
        self._call = call

    def __contains__(self, name: str) -> bool:
        return name in self._plugins

    def __getitem__(self, name: str) -> Callable[..., Any]:
        if name not in self:
            raise KeyError(name)
        return lambda value, *args, **options: self._call(name, value, args, options)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


@functools.cache
def plugin_table(path: str, kind: str) -> Mapping[str, Any]:
    class_name, method_name = ENTRY_POINTS[kind]
    try:
        plugin = getattr(_import_file(path, kind), class_name)()
        return dict(getattr(plugin, method_name)())
    except CallboardError:
        raise
    except (Exception, SystemExit) as error:
        raise CallboardError(f"The {kind} plugin '{_stem(path)}' failed to load: {runtime.describe(error)}") from error


def _import_file(path: str, kind: str) -> ModuleType:
    name = _package_name(path)
    if name or _IMPORTS_ANSIBLE.search(read_file(path)):
        runtime.require_core(f"The {kind} plugin file {path}")
        runtime.start(list(search_path()))
    if name:
        return importlib.import_module(name)
    module = ModuleType(f"ansible.plugins.{kind}.{_stem(path)}_{abs(hash(path))}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    exec(compile(read_file(path), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".py")


def _package_name(path: str) -> str | None:
    if match := re.search(r"/(ansible_collections/\w+/\w+/plugins/(?:filter|test)/.+)\.py$", path):
        return match[1].replace("/", ".")
    core = core_folder()
    if core and path.startswith(core + os.sep):
        return "ansible." + os.path.relpath(path, core).removesuffix(".py").replace(os.sep, ".")
    return None


def _plain(value: Any) -> Any:
    """Without the subclasses in which Ansible carries its tags. Other objects are left for the next filter."""
    if type(value) in _UNCHANGED or isinstance(value, SourceStr):
        return value
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | Iterator):
        return [_plain(item) for item in value]
    if type(value).__module__.startswith("ansible."):
        for kind, untagged in _UNTAGGED.items():
            if isinstance(value, kind):
                return untagged(value)
    return value
