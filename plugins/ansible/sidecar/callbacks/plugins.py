"""Loads the plugins and calls them. An exception is a warning; an exit ends the run, as in Ansible."""

from __future__ import annotations

import inspect
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible.plugins.loader import callback_loader

from .....core.errors import CallboardError
from .....core.plugin_loader import short_name
from .....core.runtime import display
from ...callbacks.records import Exit, Start
from ...runtime import describe
from . import clock, stand_ins
from .output import QuestionError
from .stand_ins import Keyworded, LackingError, Result

# A play waits for plugins whose source has one of these, and for those alone: the others may lag far behind.
_STEERS = re.compile(
    rb"\._inventory\b|\.vars\b|set_(host_)?variable|set_nonpersistent_facts"
    rb"|\bexit\(|SystemExit|\binput\(|\.prompt\("
)


class ExitedError(Exception):
    def __init__(self, exit: Exit) -> None:
        self.exit = exit


class Plugins:
    def __init__(self, start: Start) -> None:
        self.has_stdout = False
        self._plugins: dict[str, Any] = {}
        self._failures: set[tuple[str, str]] = set()
        for name in start.names:
            with self._guarded(name, "could not be loaded"):
                self._load(name, start)

    def names(self) -> list[str]:
        return list(self._plugins)

    def may_steer(self) -> bool:
        for plugin in self._plugins.values():
            for namespace in _namespaces(type(plugin)):
                with suppress(OSError, KeyError):
                    if _STEERS.search(Path(namespace["__file__"]).read_bytes()):
                        return True
        return False

    def call(self, method: str, *args: Any, **options: Any) -> None:
        for name, plugin in self._plugins.items():
            for wanted in (method, "v2_on_any"):
                if wanted in plugin._implemented_callback_methods and not plugin.disabled:
                    with self._guarded(name, f"failed in {wanted}"):
                        _call(plugin, wanted, args, options)

    def set_play_context(self, context: Any) -> None:
        for name, plugin in self._plugins.items():
            with self._guarded(name, "failed in set_play_context"):
                plugin.set_play_context(context)

    def _load(self, name: str, start: Start) -> None:
        kind = callback_loader.get(name, class_only=True)
        if kind is None:
            raise CallboardError("there is no such plugin, or its collection is not installed")
        is_for_stdout = getattr(kind, "CALLBACK_TYPE", None) == "stdout"
        if name == start.stdout:
            if not is_for_stdout:
                raise CallboardError("stdout_callback names it, and it is not for stdout")
        elif is_for_stdout or (_must_be_enabled(kind) and not _is_enabled(name, start)):
            return
        if any(type(plugin) is kind for plugin in self._plugins.values()):  # under another of its names
            return
        for namespace in _namespaces(kind):
            clock.give_to(namespace)
        plugin = callback_loader.get(name)
        plugin._init_callback_methods()
        plugin.set_options()
        self._plugins[name] = plugin
        self.has_stdout |= is_for_stdout

    @contextmanager
    def _guarded(self, name: str, what: str) -> Iterator[None]:
        stand_ins.caller = name
        clock.begin_call()
        try:
            yield
        except LackingError:
            pass  # it has had its warning
        except SystemExit as error:
            reason = f"The callback plugin '{name}' ended the run."
            if isinstance(error.code, int | None):
                raise ExitedError(Exit(error.code or 0, reason)) from None
            raise ExitedError(Exit(1, f"{reason} {error.code}")) from None
        except QuestionError:
            reason = f"The callback plugin '{name}' asks a question, which callboard cannot pass on."
            raise ExitedError(Exit(1, reason)) from None
        except Exception as error:
            if (name, what) not in self._failures:
                self._failures.add((name, what))
                display.warn(f"The callback plugin '{name}' {what}: {describe(error).rstrip('.')}.")
                display.verbose(3, traceback.format_exc())


def _call(plugin: Any, method: str, args: tuple[Any, ...], options: dict[str, Any]) -> None:
    if args and type(args[0]) is Result:
        args = (args[0].copy(), *args[1:])  # plugins delete keys
        plugin._current_task_result = args[0]
    try:
        getattr(plugin, method)(*args, **options)
    finally:
        plugin._current_task_result = None
    for argument in args:
        if isinstance(argument, Keyworded):
            argument.warn_of_changes()


def _must_be_enabled(kind: type) -> bool:
    return bool(getattr(kind, "CALLBACK_NEEDS_ENABLED", getattr(kind, "CALLBACK_NEEDS_WHITELIST", False)))


def _is_enabled(name: str, start: Start) -> bool:
    return short_name(name) in map(short_name, start.enabled)


def _namespaces(kind: type) -> list[dict[str, Any]]:
    """The globals of the plugin's module, and of those that it derives from. `sys.modules` may lack them."""
    bases = [base for base in kind.__mro__ if base not in CallbackBase.__mro__]
    methods = [inspect.unwrap(each) for base in bases for each in vars(base).values() if inspect.isfunction(each)]
    return list({id(method.__globals__): method.__globals__ for method in methods}.values())
