"""The groups of modules that `module_defaults` can name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec import Struct

from ..errors import CallboardError, ParseError
from ..runtime import display
from ..source import origin_of
from ..values.convert import to_bool
from .loaders import action_loader, module_loader, registry
from .routing import follow_redirects, mapping_at, runtime_data
from .search import BUILTIN, LEGACY, in_full, is_full_name, split_name


class _Metadata(Struct, forbid_unknown_fields=True):
    extend_group: str | list[str] = []


class _MetadataEntry(Struct, forbid_unknown_fields=True):
    """The one entry of a group that need not be a member's name."""

    metadata: _Metadata


def action_groups(name: str, collections: Sequence[str]) -> set[str]:
    """The full names of the modules and actions in module_defaults' "group/NAME"."""
    return set(_action_group(name, tuple(collections), (*registry.playbook_folders, *registry.folders)))


@cache
def _action_group(name: str, collections: tuple[str, ...], _folders: tuple[str, ...]) -> set[str]:
    """Every task asks, and the answer changes only when there are new directories to search."""
    candidates = [name] if is_full_name(name) else [f"{owner}.{name}" for owner in (BUILTIN, *collections)]
    for group in candidates:
        if _entries(group) is not None:
            return _members(group)
    raise ParseError(f"module_defaults names the group {candidates[0]}, which no collection defines.", origin_of(name))


def _entries(group: str) -> list[object] | None:
    """A collection may list a group under its full name or its short one."""
    collection, short = split_name(group)
    table = mapping_at(runtime_data(collection), "action_groups")
    for key in (group, short):
        if key in table:
            return table[key] if isinstance(table[key], list) else None
    return None


def _members(first: str) -> set[str]:
    members: set[str] = set()
    groups = [first]
    for group in groups:  # grows by the groups that these extend
        collection = split_name(group)[0]
        entries = _entries(group) or []
        metadata = [entry for entry in entries if not isinstance(entry, str)]
        _check_metadata(group, metadata)
        for entry in entries:
            if isinstance(entry, str):
                members |= _aliases(in_full(entry, collection))
        for name in _extended_groups(metadata):
            if in_full(name, collection) not in groups:
                groups.append(in_full(name, collection))
    return members


def _extended_groups(entries: list[object]) -> list[str]:
    """Only the last entry counts, even if it has faults."""
    if not entries:
        return []
    written = mapping_at(entries[-1], "metadata").get("extend_group")
    if isinstance(written, list):
        return [str(name) for name in written]
    return [written] if isinstance(written, str) else []


def _check_metadata(group: str, entries: list[object]) -> None:
    if not entries or not _validates_metadata():
        return
    if len(entries) > 1:
        display.warn(f"The action group {group} has {len(entries)} entries that are not names. The last one counts.")
    for entry in entries:
        try:
            msgspec.convert(entry, _MetadataEntry)
        except msgspec.ValidationError as error:
            display.warn(f"The action group {group} has a faulty entry: {error}.")


def _validates_metadata() -> bool:
    if registry.settings is None:
        return True
    written = registry.settings.option(
        [("defaults", "validate_action_group_metadata")], ["ANSIBLE_VALIDATE_ACTION_GROUP_METADATA"]
    )
    return written is None or to_bool(written, strict=False)


def _aliases(name: str) -> set[str]:
    """A member's names after redirects. Looking at a group uses none of its members, so nothing is reported."""
    names = {*follow_redirects("module", name), *follow_redirects("action", name)}
    if name.startswith(f"{LEGACY}."):
        try:
            refs = [module_loader.find(name), action_loader.find(name)]
        except CallboardError:
            return set()
        names.update(ref.name for ref in refs if ref)
    return names
