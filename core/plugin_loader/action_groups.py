"""The groups of modules that `module_defaults` can name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ..errors import CallboardError, ParseError
from ..runtime import display
from ..source import origin_of
from ..values.convert import to_bool
from .loaders import action_loader, module_loader, registry
from .routing import _dig, _load_yaml, _parse, _route_key, _runtime_file, routing
from .search import BUILTIN, _read, split_name


def action_groups(name: str, collections: Sequence[str]) -> set[str]:
    """The full names of the modules and actions in module_defaults' "group/NAME"."""
    return set(_action_group(name, tuple(collections), (*registry.playbook_folders, *registry.folders)))


@cache
def _action_group(name: str, collections: tuple[str, ...], _folders: tuple[str, ...]) -> set[str]:
    """Every task asks, and the answer changes only when there are new folders to search."""
    owners = [""] if name.count(".") >= 2 else [f"{collection}." for collection in (BUILTIN, *collections)]
    for owner in owners:
        if _group_entries(owner + name) is not None:
            return _group_members(owner + name, set())
    raise ParseError(
        f"Error loading module_defaults: could not resolve the module_defaults group {owners[0]}{name}", origin_of(name)
    )


def _group_entries(group: str) -> list[Any] | None:
    collection, short = split_name(group)
    path = _runtime_file(collection)
    if path is None:
        return None
    if collection == BUILTIN:
        groups = _dig(_load_yaml(_read(path).partition("\naction_groups:")[2], path))
    else:
        groups = _dig(_parse(path), "action_groups")
    entries = groups.get(group, groups.get(short))
    return entries if isinstance(entries, list) else None


def _group_members(group: str, seen: set[str]) -> set[str]:
    if group in seen:
        return set()
    seen.add(group)
    collection = split_name(group)[0]

    def in_full(name: str) -> str:
        return name if name.count(".") >= 2 else f"{collection}.{name}"

    entries = _group_entries(group) or []
    members = {name for entry in entries if isinstance(entry, str) for name in _resolved(in_full(entry))}
    for position, entry in enumerate(entry for entry in entries if not isinstance(entry, str)):
        if (fault := _metadata_fault(entry, is_first=position == 0)) and _validates_metadata():
            display.warn(f"Invalid metadata was found for action_group {group} while loading module_defaults. {fault}")
        extended = _dig(entry, "metadata").get("extend_group")
        for other in extended if isinstance(extended, list) else [extended] if isinstance(extended, str) else ():
            members |= _group_members(in_full(str(other)), seen)
    return members


def _metadata_fault(entry: Any, *, is_first: bool) -> str:
    if list(_dig(entry)) != ["metadata"]:
        return f"The only expected key is metadata, but got keys: {', '.join(sorted(_dig(entry)))}"
    metadata = entry["metadata"]
    if not is_first:
        return "The group contains multiple metadata entries."
    if not isinstance(metadata, dict):
        return f"The metadata is not a dictionary. Got {metadata}"
    if unknown := metadata.keys() - {"extend_group"}:
        return f"The metadata contains unexpected keys: {', '.join(sorted(unknown))}"
    if not isinstance(extended := metadata.get("extend_group", []), str | list):
        return f"The metadata contains unexpected key types: extend_group is {extended} (expected type list)"
    return ""


def _validates_metadata() -> bool:
    keys = [("defaults", "validate_action_group_metadata")], ["ANSIBLE_VALIDATE_ACTION_GROUP_METADATA"]
    written = registry.settings.option(*keys) if registry.settings else None
    return written is None or to_bool(written, strict=False)


def _resolved(name: str) -> set[str]:
    """A member's names after redirects. Looking at a group uses none of its members, so nothing is reported."""
    names = {name}
    for kind in ("module", "action"):
        current = name
        while (target := routing(*_route_key(kind, current)).get("redirect")) and target not in names:
            names.add(current := str(target))
    if name.startswith("ansible.legacy."):
        try:
            names |= {ref.name for loader in (module_loader, action_loader) if (ref := loader.find(name))}
        except CallboardError:
            return set()
    return names
