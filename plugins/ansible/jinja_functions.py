"""Importing and calling a filter or test that was written for Ansible, in whichever process runs it."""

from __future__ import annotations

import datetime
import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any

import jinja2
from yaml.representer import Representer, SafeRepresenter

from ...core.errors import CallboardError
from ...core.templating.lazy import LazyDict, LazyList, guarded
from ...core.templating.markers import Undefined
from ...core.templating.values import VIEWS, Marker, lenient, refuse_markers, strict
from . import runtime
from .folders import read_file
from .jinja_names import ENTRY_POINTS, package_name

_UNCHANGED = frozenset({str, int, float, bool, bytes, type(None), datetime.date, datetime.datetime})
_UNTAGGED: dict[type, Callable[[Any], Any]] = {
    str: "".join,
    int: int,
    float: float,
    bytes: bytes,
    tuple: lambda value: tuple(map(plain, value)),
    set: lambda value: set(map(plain, value)),
    datetime.datetime: lambda value: datetime.datetime.combine(value.date(), value.timetz()),
    datetime.date: lambda value: datetime.date.fromordinal(value.toordinal()),
    datetime.time: lambda value: datetime.time.fromisoformat(value.isoformat()),
    Mapping: lambda value: plain(dict(value)),
}

# A plugin may dump its arguments. Ansible's dumpers, imported later, start from a copy of these tables.
for _representer in (SafeRepresenter, Representer):
    _representer.add_representer(LazyDict, SafeRepresenter.represent_dict)
    _representer.add_representer(LazyList, SafeRepresenter.represent_list)


def read_table(path: str, kind: str) -> Mapping[str, Any]:
    """The functions of a file, by name. If it needs ansible-core, `runtime.start` comes first."""
    class_name, method_name = ENTRY_POINTS[kind]
    try:
        plugin = getattr(_import_file(path, kind), class_name)()
        return dict(getattr(plugin, method_name)())
    except CallboardError:
        raise
    except (Exception, SystemExit) as error:
        raise CallboardError(f"The {kind} plugin '{_stem(path)}' failed to load: {runtime.describe(error)}") from error


def _import_file(path: str, kind: str) -> ModuleType:
    if name := package_name(path):
        return importlib.import_module(name)
    module = ModuleType(f"ansible.plugins.{kind}.{_stem(path)}_{abs(hash(path))}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    exec(compile(read_file(path), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".py")


def function_in(table: Mapping[str, Any], name: str, kind: str) -> Callable[..., Any]:
    function = table.get(name)
    if not callable(function):
        raise CallboardError(f"The {kind} plugin '{name}' is not a function.")
    return function  # type: ignore[no-any-return]


def call_function(
    function: Callable[..., Any], first_argument: Callable[[str], Any], args: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    """`first_argument` gives Jinja's "context", "eval_context" or "environment", if the function asks for one."""
    if wanted := getattr(function, "jinja_pass_arg", None):
        args = first_argument(wanted.name), *args
    return call_with_markers(function, lambda *given, **named: plain(function(*given, **named)), args, options)


def call_with_markers(plugin: object, call: Callable[..., Any], args: Iterable[Any], options: Mapping[str, Any]) -> Any:
    """An undefined value ends the call with MarkerUsedError, unless the plugin says that it accepts one."""
    with lenient():
        args, options = list(args), dict(options)
    if not getattr(plugin, "accept_args_markers", False):
        refuse_markers(args, options)
    with lenient() if getattr(plugin, "accept_lazy_markers", False) else strict():
        return call(*args, **options)


def plain(value: Any) -> Any:
    """Without the subclasses in which Ansible carries its tags. Other objects are left for the next filter."""
    kind = type(value)
    if kind in _UNCHANGED or isinstance(value, Marker):
        return value
    if isinstance(value, (Iterator, *VIEWS)):
        value = list(value)
    if isinstance(value, dict):
        with lenient():
            return guarded({plain(key): plain(item) for key, item in value.items()})
    if isinstance(value, list):
        with lenient():
            return guarded([plain(item) for item in value])
    if isinstance(value, jinja2.StrictUndefined):
        return Undefined(value._undefined_message)
    if kind.__name__ == "EncryptedString":
        return "".join(str(value))
    if kind in (tuple, set) or kind.__module__.startswith(("ansible.", "callboard.")):
        for base, untagged in _UNTAGGED.items():
            if isinstance(value, base):
                return untagged(value)
    return value
