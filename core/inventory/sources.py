"""Offers each inventory source to the enabled plugins, until one can parse it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from ..errors import CallboardError, LimitError, OptionsError, VaultError
from ..plugin_loader import inventory_loader
from ..runtime import display
from ..settings import DEFAULT_INVENTORY, Settings
from ..source import Origin
from ..vault import VaultLockedError
from .plugin import InventoryContext, InventoryPlugin

_NOT_SOURCES = ("host_vars", "group_vars", "vars_plugins")


def parse_sources(sources: Sequence[str], context: InventoryContext) -> None:
    settings = context.settings
    plugins = _installed(settings.inventory_enabled)
    for source in sources:
        for path in _walk(source, settings):
            if _parse(path, plugins, context):
                context.parsed_sources.append(path)
            elif not _is_absent_default(path):
                _report_unparsed(path, settings)
    if context.parsed_sources:
        context.graph.complete()
    elif settings.inventory_unparsed_is_failed:
        raise CallboardError("No inventory was parsed, and the setting unparsed_is_failed makes that an error.")
    elif settings.inventory_unparsed_warning:
        display.warn("No inventory was parsed, so localhost is the only host.")


def _installed(plugins: Sequence[str]) -> list[str]:
    installed = []
    for name in plugins:
        if inventory_loader.find(name):
            installed.append(name)
        else:
            display.warn(f"The inventory plugin '{name}' is enabled, but was not found.")
    return installed


def _walk(source: str, settings: Settings, above: tuple[str, ...] = ()) -> Iterator[str]:
    """The source and, if it is a directory, everything in it. A directory comes after its entries."""
    if os.path.isdir(source):
        real = os.path.realpath(source)
        if real in above:  # a link back to a directory that is being read
            return
        for entry in _entries(source, settings):
            yield from _walk(entry, settings, (*above, real))
    yield source


def _entries(directory: str, settings: Settings) -> list[str]:
    try:
        patterns = [re.compile(pattern) for pattern in settings.inventory_ignore_patterns]
        names = sorted(os.listdir(directory))
    except re.error as error:
        raise OptionsError(f"The inventory setting ignore_patterns has an invalid pattern: {error}.") from None
    except OSError as error:
        raise CallboardError(f"Could not read the inventory directory '{directory}': {error.strerror}.") from None
    entries = []
    for name in names:
        if name.startswith(".") or name in _NOT_SOURCES or name.endswith(settings.inventory_ignore_extensions):
            continue
        if not any(pattern.search(name) for pattern in patterns):
            entries.append(os.path.join(directory, name))
    return entries


def _parse(path: str, plugins: Sequence[str], context: InventoryContext) -> bool:
    """True if it could be parsed, which for a directory means that one of its entries was."""
    if os.path.isdir(path):
        return any(os.path.dirname(parsed) == path for parsed in context.parsed_sources)
    if not plugins:
        raise CallboardError("The setting enable_plugins names no inventory plugin that is installed.")
    with context.graph.reading(path):
        return _offer(path, plugins, context)


def _offer(source: str, plugins: Sequence[str], context: InventoryContext) -> bool:
    """Failures are shown only if no plugin succeeds. As in Ansible, what a plugin added before it failed stays."""
    failures: dict[str, CallboardError] = {}
    for name in plugins:
        plugin: InventoryPlugin = inventory_loader.get(name)
        try:
            if plugin.accepts(source, context):
                plugin.parse(source, context)
                display.verbose(3, f"The '{name}' plugin read the inventory {source}.")
                return True
        except LimitError as error:
            raise LimitError(f"{error.message} It is in {error.origin or source}.") from None
        except VaultLockedError:
            raise
        except CallboardError as error:
            failures[name] = error
            if isinstance(error, VaultError):  # the next plugin would ask for the same password again
                break
    for name, failure in failures.items():
        # A warning names the place but does not show the line, which may hold a password.
        display.warn(f"Failed to parse inventory with '{name}' plugin: {failure}", failure.origin or Origin(source))
    return False


def _is_absent_default(source: str) -> bool:
    return source == DEFAULT_INVENTORY and not os.path.exists(source)


def _report_unparsed(source: str, settings: Settings) -> None:
    message = f"Unable to parse the inventory {source}"
    if settings.inventory_any_unparsed_is_failed:
        raise CallboardError(f"{message}, and the setting any_unparsed_is_failed makes that an error.")
    display.warn(f"{message}.")
