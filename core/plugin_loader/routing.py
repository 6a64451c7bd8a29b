"""What the runtime files of collections and ansible-core say: redirects, deprecations, groups and requirements."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import yaml

from ..errors import CallboardError, ParseError
from ..runtime import display
from ..runtime.file_cache import parse_cached
from ..source import Origin
from .loaders import registry
from .search import BUILTIN, LEGACY, core_folder, core_version, find_collection, read_text, split_name

_PLATFORMS = """
    aireos aruba asa bigip ce dellos6 dellos9 dellos10 enos eos exos ios iosxr ironware junos netconf nxos onyx slxos
    sros voss vyos
"""
_PLATFORMS_SETTING = [("defaults", "network_group_modules")], ["ANSIBLE_NETWORK_GROUP_MODULES"]


def routing(collection: str, kind: str, name: str) -> Mapping[str, Any]:
    """A plugin's entry under `plugin_routing`: its redirect, deprecation, tombstone or action_plugin."""
    path = _runtime_file(collection)
    # Most names are in no table, and with an empty cache ansible-core's takes a tenth of a second to parse.
    if path is None or name not in read_text(path):
        return {}
    section = "modules" if kind == "module" else kind
    return mapping_at(_parsed(path), "plugin_routing", section, name)


def follow_redirects(kind: str, name: str) -> list[str]:
    """A full name, and each that its redirects lead to. Nothing is reported, and a loop ends the list."""
    names = [name]
    while True:
        collection, short = split_name(names[-1])
        target = routing(collection, kind, short).get("redirect")
        if not target or str(target) in names:
            return names
        names.append(str(target))


def names_action_plugin(module: str) -> bool:
    """Whether a module's routing entry or its platform gives its action. Such a task goes by the module's name."""
    collection, short = split_name(module)
    if collection == BUILTIN:
        return False  # only modules that have left ansible-core have entries in its table
    return "action_plugin" in routing(collection, "module", short) or platform_action(module) is not None


def platform_action(module: str) -> str | None:
    """The action that serves a network module whose name starts with that of a platform, such as `ios_`."""
    collection, short = split_name(module)
    platform, underscore, _ = short.rpartition(".")[2].partition("_")
    written = registry.settings.option(*_PLATFORMS_SETTING) if registry.settings else None
    if underscore and collection != BUILTIN and platform in (written or _PLATFORMS).replace(",", " ").split():
        return f"{collection}.{platform}"
    return None


def runtime_data(collection: str) -> Mapping[str, Any]:
    """A collection's whole runtime file. Empty if there is none."""
    path = _runtime_file(collection)
    return _parsed(path) if path else {}


def check_requirement(collection: str) -> None:
    """Warn, or fail if so configured, when a collection asks for another version of ansible-core."""
    policy = registry.settings.collections_on_ansible_version_mismatch if registry.settings else "warning"
    if policy == "ignore":
        return
    required = runtime_data(collection).get("requires_ansible")
    if not isinstance(required, str) or _core_satisfies(required):
        return
    message = f"The collection {collection} needs ansible-core {required}, but {core_version()} is installed."
    if policy == "error":
        raise CallboardError(message)
    display.warn(message)


@cache
def _core_satisfies(specifiers: str) -> bool:
    version = core_version()
    if version is None:
        return True
    # Slow to import, and only a run that uses a collection needs it.
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import Version

    try:
        return Version(version).base_version in SpecifierSet(specifiers)
    except InvalidSpecifier:
        return True


def announce_removal(route: Mapping[str, Any], collection: str, subject: str) -> None:
    """Raise if a routing entry says that its subject was removed, and warn if it will be."""
    if "tombstone" in route:
        notice = _describe_notice(route["tombstone"], collection, removed=True)
        raise CallboardError(f"{subject} has been removed. {notice}")
    if "deprecation" in route:
        notice = _describe_notice(route["deprecation"], collection, removed=False)
        display.deprecated(f"{subject} has been deprecated. {notice}")


def _describe_notice(notice: object, collection: str, *, removed: bool) -> str:
    fields = mapping_at(notice)
    when = _removal(collection, fields.get("removal_version"), fields.get("removal_date"), removed=removed)
    return f"{fields.get('warning_text', '')} {when}".lstrip()


def describe_deprecation(entry: object) -> str:
    """One of the `deprecations` in a module's result, in words."""
    if not isinstance(entry, dict):
        return str(entry)
    if not entry.get("version") and not entry.get("date"):
        return str(entry.get("msg", entry))
    when = _removal(entry.get("collection_name"), entry.get("version"), entry.get("date"), removed=False)
    return f"{str(entry.get('msg')).rstrip('. ')}. {when}"


def _removal(collection: str | None, version: object, date: object, *, removed: bool) -> str:
    text = "It was removed" if removed else "It will be removed"
    if collection == BUILTIN:
        text += " from ansible-core"
    elif collection not in (None, LEGACY):
        text += f" from {collection}"
    if date:
        text += f" after {date}"
    elif version:
        text += f" in version {version}"
    return text + "."


def mapping_at(data: object, *keys: str) -> Mapping[str, Any]:
    """The dictionary under these keys. Empty if anything else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def _runtime_file(collection: str) -> str | None:
    if collection == BUILTIN:
        core = core_folder()
        return os.path.join(core, "config/ansible_builtin_runtime.yml") if core else None
    root = find_collection(collection)
    return os.path.join(root, "meta/runtime.yml") if root else None


@cache
def _parsed(path: str) -> Mapping[str, Any]:
    try:
        return parse_cached(path, partial(_load_yaml, path), dict[str, Any], "routing-1")
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise CallboardError(f"Cannot read {path}: {error.strerror}.") from error


def _load_yaml(path: str, content: bytes) -> dict[str, Any]:
    # The base loader leaves versions and dates as they were written.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return dict(mapping_at(yaml.load(content.decode(errors="replace"), loader)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        origin = Origin(path, mark.line + 1, mark.column + 1) if mark else Origin(path)
        problem = getattr(error, "problem", error)
        raise ParseError(f"A collection's runtime file is not valid YAML: {problem}.", origin) from error
