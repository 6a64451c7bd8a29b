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
    parsed = [_parse_source(source, context, ()) for source in sources]
    if any(parsed):
        context.graph.settle()
    elif context.settings.inventory_unparsed_is_failed:
        raise CallboardError("No inventory was parsed, please check your configuration and options.")
    elif context.settings.inventory_unparsed_warning:
        display.warn("No inventory was parsed, only implicit localhost is available")


def _parse_source(source: str, context: InventoryContext, above: tuple[str, ...]) -> bool:
    failures: list[tuple[str, CallboardError]] = []
    if not os.path.isdir(source):
        parsed = _parse_file(source, context, failures)
    elif (real := os.path.realpath(source)) in above:  # a link back to a folder that is being read
        return False
    else:
        results = [_parse_source(path, context, (*above, real)) for path in _entries(source, context.settings)]
        parsed = any(results)
    if parsed:
        context.parsed_sources.append(source)
    elif source != DEFAULT_INVENTORY or os.path.exists(source):
        for plugin, error in failures:
            # A warning names the place but does not show the line, which may hold a password.
            display.warn(f"Failed to parse inventory with '{plugin}' plugin: {error}", error.origin or Origin(source))
        if context.settings.inventory_any_unparsed_is_failed:
            raise CallboardError(f"Completely failed to parse inventory source {source}")
        display.warn(f"Unable to parse {source} as an inventory source")
    return parsed


def _entries(folder: str, settings: Settings) -> list[str]:
    try:
        patterns = [re.compile(pattern) for pattern in settings.inventory_ignore_patterns]
        names = sorted(os.listdir(folder))
    except re.error as error:
        raise OptionsError(f"The inventory setting ignore_patterns has an invalid pattern: {error}.") from None
    except OSError as error:
        raise CallboardError(f"Could not read the inventory folder '{folder}': {error.strerror}.") from None
    return [
        os.path.join(folder, name)
        for name in names
        if not (name.startswith(".") or name in _NOT_SOURCES or name.endswith(settings.inventory_ignore_extensions))
        and not any(pattern.search(name) for pattern in patterns)
    ]


def _parse_file(source: str, context: InventoryContext, failures: list[tuple[str, CallboardError]]) -> bool:
    """As in Ansible, what a plugin added before it failed stays."""
    context.graph.begin_source(source)
    try:
        for name, plugin in _enabled_plugins(context.settings):
            try:
                if plugin.accepts(source, context):
                    plugin.parse(source, context)
                    display.verbose(3, f"Parsed {source} inventory source with {name} plugin")
                    return True
            except LimitError as error:
                raise LimitError(f"{error.message} It is in {error.origin or source}.") from None
            except VaultLockedError:
                raise
            except CallboardError as error:
                failures.append((name, error))
                if isinstance(error, VaultError):  # the next plugin would ask for the same password again
                    break
        return False
    finally:
        context.graph.begin_source(None)


def _enabled_plugins(settings: Settings) -> Iterator[tuple[str, InventoryPlugin]]:
    names = [name for name in settings.inventory_enabled if _is_installed(name)]
    if not names:
        raise CallboardError("No inventory plugins available to generate inventory, make sure you have one enabled.")
    return ((name, inventory_loader.get(name)) for name in names)


def _is_installed(name: str) -> bool:
    if not (found := inventory_loader.find(name)):
        display.warn(f"Failed to load inventory plugin, skipping {name}")
    return bool(found)
