"""Where plugins come from, in the order in which they are tried."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from ..core.errors import CallboardError
from ..core.plugin_loader import PluginRef, registry, short_name
from .ansible.builtin import core_file
from .ansible.finders import CoreFinder, UserFinder

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def install() -> None:
    """A plugin of the user's beats ours, and ours beats ansible-core's."""
    registry.finders[:] = [UserFinder(), BundledFinder(), CoreFinder(), EntryPointFinder()]


class BundledFinder:
    """Each kind's package has a table `PLUGINS`, of name to "module:attribute" within that package."""

    name = "callboard"

    def find(self, kind: str, name: str) -> PluginRef | None:
        short = short_name(name)
        place = _table(kind).get(short)
        if place is None:
            return None
        module = place.partition(":")[0]
        path = os.path.join(os.path.dirname(__file__), kind, *module.split(".")) + ".py"
        full_name = short if "." in short else f"ansible.builtin.{short}"
        return PluginRef(kind, full_name, finder=self.name, path=path, attribute=place)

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
        if _is_builtin(kind, name):
            return None
        point = _entry_points(kind).get(short_name(name))
        if point is None or point.dist is None:
            return None
        return PluginRef(kind, name, finder=self.name, path=str(point.dist.locate_file("")), attribute=point.name)

    def load(self, ref: PluginRef) -> Any:
        try:
            return _entry_points(ref.kind)[ref.attribute].load()
        except Exception as error:
            raise CallboardError(f"The {ref.kind} plugin '{ref.attribute}' failed to load: {error!r}") from error

    def names(self, kind: str) -> Iterable[str]:
        return _entry_points(kind)

    def advice(self, kind: str, name: str) -> str:
        return ""


def _is_builtin(kind: str, name: str) -> bool:
    """A task's name is looked up both as an action and as a module, and a builtin one may be only one of them."""
    if name.startswith("ansible.builtin."):
        return True
    if kind not in ("action", "module"):
        return False
    short = short_name(name)
    if short == "normal":  # every module's task asks whether the user has an action of this name
        return True
    return short in _table("action") or short in _table("module") or core_file("module", short) is not None


@cache
def _entry_points(kind: str) -> Mapping[str, EntryPoint]:
    # Slow to import, and a run that names only builtin plugins never gets here.
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=f"callboard.{kind}")}
