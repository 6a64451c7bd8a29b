"""Where collections and ansible-core are installed, and what their routing tables say. Nothing is imported."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ..errors import CallboardError, ParseError
from ..runtime import display
from ..source import Origin, origin_of
from ..values.convert import to_bool
from . import action_loader, module_loader, registry

BUILTIN = "ansible.builtin"
_ROOT = "ansible_collections"
_PROBE_SECONDS = 30


def find_collection(name: str) -> str | None:
    """The folder of the collection "namespace.name". The first one on the search path hides all others."""
    parts = name.split(".")
    if len(parts) != 2 or not all(part.isidentifier() for part in parts) or name in (BUILTIN, "ansible.legacy"):
        return None
    for path in search_path():
        if os.path.isdir(folder := os.path.join(path, _ROOT, *parts)):
            return folder
    return None


def search_path() -> Iterator[str]:
    """The folders that may hold `ansible_collections`. The last ones cost a process, so stop early if you can."""
    settings = registry.settings
    for folder in registry.playbook_folders:
        yield os.path.join(folder, "collections")
        # A playbook that is part of a collection sees that collection and its neighbours.
        above, found, _ = folder.rpartition(f"{os.sep}{_ROOT}{os.sep}")
        if found:
            yield above
    for path in settings.collections_paths if settings else ():
        path = os.path.abspath(os.path.expanduser(path))
        yield os.path.dirname(path) if os.path.basename(path) == _ROOT else path
    if settings is None or settings.collections_scan_sys_path:
        yield from filter(os.path.isabs, sys.path)
        yield from _ansible_playbook_path(os.environ.get("PATH", ""))


@cache
def _ansible_playbook_path(path: str) -> tuple[str, ...]:
    """`sys.path` of the ansible-playbook on PATH, which pipx or the system may have installed apart from us."""
    import shutil
    import subprocess

    program = shutil.which("ansible-playbook", path=path)
    if program is None or os.path.dirname(program) == os.path.dirname(sys.executable):
        return ()
    try:
        with open(program, "rb") as file:
            first_line = os.fsdecode(file.readline(1024))
        is_python = first_line.startswith("#!") and "python" in first_line
        # A shim or wrapper has no interpreter to ask, but the program itself can say where it lives.
        ask = ["-c", "import sys; print(*sys.path, sep='\\n')"]
        command = [*first_line[2:].split(), *ask] if is_python else [program, "--version"]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return ()
    pattern = r"^(/.*)$" if is_python else r"module location = (/.*)/ansible$"
    return tuple(re.findall(pattern, os.fsdecode(done.stdout), re.MULTILINE))


@cache
def core_folder() -> str | None:
    """The folder of the `ansible` package in our own environment."""
    for path in filter(os.path.isabs, sys.path):
        if os.path.isfile(os.path.join(path, "ansible", "release.py")):
            return os.path.join(path, "ansible")
    return None


@cache
def core_version() -> str | None:
    if (folder := core_folder()) is None:
        return None
    found = re.search(r"""^__version__ = ['"](.+)['"]""", _read(os.path.join(folder, "release.py")), re.MULTILINE)
    return found[1] if found else None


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


def _route_key(kind: str, name: str) -> tuple[str, str, str]:
    collection, short = split_name(name)
    return collection, kind, short


def split_name(name: str) -> tuple[str, str]:
    """A full name as its collection and the rest."""
    *collection, short = name.split(".", 2)
    return ".".join(collection), short


def _runtime_file(collection: str) -> str | None:
    if collection == BUILTIN:
        folder, name = core_folder(), "config/ansible_builtin_runtime.yml"
    else:
        folder, name = find_collection(collection), "meta/runtime.yml"
    return os.path.join(folder, name) if folder else None


@cache
def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise CallboardError(f"Cannot read {path}: {error.strerror}.") from error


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
