"""ansible-core's own plugin files."""

from __future__ import annotations

import os

from ...core.plugin_loader.search import core_folder
from .jinja_names import ENTRY_POINTS, defining_file

_USABLE_KINDS = ("module", "filter", "test", "lookup", "inventory")


def core_file(kind: str, short: str) -> str | None:
    folder = core_kind_folder(kind)
    if folder is None:
        return None
    if kind not in ENTRY_POINTS:
        path = os.path.join(folder, f"{short}.py")
        return path if os.path.isfile(path) and short != "__init__" else None
    # Each of ansible-core's own filters and tests has a page of documentation; those that come with Jinja have none.
    if not os.path.isfile(os.path.join(folder, f"{short}.yml")):
        return None
    return defining_file([folder], kind, short)


def core_kind_folder(kind: str) -> str | None:
    core = core_folder()
    if core is None or kind not in _USABLE_KINDS:
        return None
    if kind == "module":
        return os.path.join(core, "modules")
    return os.path.join(core, "plugins", kind)
