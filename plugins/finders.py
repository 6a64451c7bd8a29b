"""Where plugins come from, in the order in which they are tried."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from ..core.errors import CallboardError
from ..core.plugin_loader import PluginRef, registry, short_name
from .ansible.finders import CoreFinder, UserFinder


def install() -> None:
    """A plugin of the user's beats ours, and ours beats ansible-core's."""
    registry.finders[:] = [UserFinder(), BundledFinder(), CoreFinder(), EntryPointFinder()]


class BundledFinder:
    """Each kind's package has a table `PLUGINS`, of name to "module:attribute" within that package."""

    name = "callboard"

    def find(self, kind: str, name: str) -> PluginRef | None:
        short = short_name(name)
        if (place := _table(kind).get(short)) is None:
            return None
        module = place.partition(":")[0]
        path = os.path.join(os.path.dirname(__file__), kind, *module.split(".")) + ".py"
        return PluginRef(kind, short if "." in short else f"ansible.builtin.{short}", self.name, path, place)

    def load(self, ref: PluginRef) -> Any:
        module, _, attribute = ref.attribute.partition(":")
        return getattr(importlib.import_module(f"{__package__}.{ref.kind}.{module}"), attribute)

    def names(self, kind: str) -> Iterable[str]:
        return _table(kind)

    def advice(self, kind: str, name: str) -> str:
        return ""


@cache
def _table(kind: str) -> Mapping[str, str]:
    if not os.path.isdir(os.path.join(os.path.dirname(__file__), kind)):
        return {}
    table: Mapping[str, str] = importlib.import_module(f"{__package__}.{kind}").PLUGINS
    return table


class EntryPointFinder:
    """Installed packages add plugins under the entry point groups `callboard.KIND`."""

    name = "entry point"

    def find(self, kind: str, name: str) -> PluginRef | None:
        if name.startswith("ansible.builtin.") or (point := _entry_points(kind).get(short_name(name))) is None:
            return None
        return PluginRef(kind, name, self.name, str(point.dist.locate_file("")), point.name)

    def load(self, ref: PluginRef) -> Any:
        try:
            return _entry_points(ref.kind)[ref.attribute].load()
        except Exception as error:
            raise CallboardError(f"The {ref.kind} plugin '{ref.attribute}' failed to load: {error!r}") from error

    def names(self, kind: str) -> Iterable[str]:
        return _entry_points(kind)

    def advice(self, kind: str, name: str) -> str:
        return ""


@cache
def _entry_points(kind: str) -> Mapping[str, Any]:
    # importlib.metadata is slow to import, and most tasks ask for an action that does not exist.
    if not _any_package_declares(f"[callboard.{kind}]"):
        return {}
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=f"callboard.{kind}")}


def _any_package_declares(heading: str) -> bool:
    import sys

    for folder in filter(os.path.isdir, sys.path):
        for name in os.listdir(folder):
            path = os.path.join(folder, name, "entry_points.txt")
            if name.endswith("-info") and os.path.isfile(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    if heading in file.read():
                        return True
    return False
