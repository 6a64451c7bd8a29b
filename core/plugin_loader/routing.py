"""What the runtime files of collections and ansible-core say: redirects, deprecations and requirements."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..errors import CallboardError, ParseError
from ..runtime import display
from ..source import Origin
from .loaders import registry
from .search import BUILTIN, _read, core_folder, core_version, find_collection, split_name


def names_action_plugin(module: str) -> bool:
    """Whether a module's routing entry gives its `action_plugin`. Such a task goes by the module's name."""
    return "action_plugin" in routing(*_route_key("module", module))


def check_requirement(collection: str) -> None:
    """Warn, or fail if so configured, when a collection asks for another version of ansible-core."""
    policy = registry.settings.collections_on_ansible_version_mismatch if registry.settings else "warning"
    if policy == "ignore" or _supports_core(_runtime_file(collection) or ""):
        return
    message = f"Collection {collection} does not support Ansible version {core_version()}"
    if policy == "error":
        raise CallboardError(message)
    display.warn(message)


@cache
def _supports_core(path: str) -> bool:
    found = re.search(r"""^requires_ansible:[ \t'"]*([^'"#\r\n]+)""", _read(path), re.MULTILINE)
    if not found or not (version := core_version()):
        return True
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import Version

    try:
        return Version(version).base_version in SpecifierSet(found[1].strip())
    except InvalidSpecifier:
        return True


def routing(collection: str, kind: str, name: str) -> Mapping[str, Any]:
    """A plugin's entry under `plugin_routing`: its redirect, deprecation, tombstone or action_plugin."""
    path = _runtime_file(collection)
    if path is None or name not in _read(path):
        return {}
    section = "modules" if kind == "module" else kind
    if collection == BUILTIN:
        return _builtin_entry(path, section, name)
    return _dig(_parse(path), "plugin_routing", section, name)


def describe_notice(notice: Any, collection: str, *, removed: bool = False) -> str:
    """A `deprecation` or `tombstone` of a routing table, in words."""
    notice = notice if isinstance(notice, dict) else {}
    when = _removal(collection, notice.get("removal_version"), notice.get("removal_date"), removed)
    return f"{notice.get('warning_text', '')} {when}".lstrip()


def describe_deprecation(entry: Any) -> str:
    """One of the `deprecations` in a module's result, in words."""
    if not isinstance(entry, dict) or not (entry.get("version") or entry.get("date")):
        return str(entry.get("msg", entry) if isinstance(entry, dict) else entry)
    when = _removal(entry.get("collection_name"), entry.get("version"), entry.get("date"), removed=False)
    return f"{str(entry.get('msg')).rstrip('. ')}. {when}"


def _removal(collection: str | None, version: object, date: object, removed: bool) -> str:
    if collection in (None, "ansible.legacy"):
        owner = ""
    else:
        owner = " from ansible-core" if collection == BUILTIN else f" from collection '{collection}'"
    by_version = f"{'' if owner else ' in'} version {version}" if version else ""
    when = f" in a release after {date}" if date else by_version
    return f"This feature {'was' if removed else 'will be'} removed{owner}{when}."


def _builtin_entry(path: str, section: str, name: str) -> Mapping[str, Any]:
    """ansible-core's table has ten thousand lines in a regular layout, so cut out the one entry and parse that."""
    text = _builtin_sections(path).get(section, "")
    start = text.find(f"\n    {name}:\n")
    if start < 0:
        return {}
    following = re.compile(r"\n {4}[^\s#]").search(text, start + 1)
    return _dig(_load_yaml(text[start : following.start() if following else None], path), name)


@cache
def _builtin_sections(path: str) -> dict[str, str]:
    table = _read(path).partition("\nimport_redirection:")[0]
    pieces = re.split(r"\n  (\w+):(?=\n)", table)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def _route_key(kind: str, name: str) -> tuple[str, str, str]:
    collection, short = split_name(name)
    return collection, kind, short


def _runtime_file(collection: str) -> str | None:
    if collection == BUILTIN:
        folder, name = core_folder(), "config/ansible_builtin_runtime.yml"
    else:
        folder, name = find_collection(collection), "meta/runtime.yml"
    return os.path.join(folder, name) if folder else None


@cache
def _parse(path: str) -> Any:
    return _load_yaml(_read(path), path)


def _load_yaml(text: str, path: str) -> Any:
    import yaml

    try:
        # The base loader leaves versions and dates as they were written.
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        origin = Origin(path, mark.line + 1, mark.column + 1) if mark else Origin(path)
        problem = getattr(error, "problem", error)
        raise ParseError(f"A collection's runtime file is not valid YAML: {problem}.", origin) from error


def _dig(data: Any, *keys: str) -> Mapping[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
