"""include_vars: a file of variables, or a folder of them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from ....core.errors import CallboardError, LimitError, UnansweredError, suggest
from ....core.plugin_api.action import Result, SetVariables, TaskContext
from ....core.source import origin_of
from ....core.values.merge import combine
from ....core.values.names import warn_if_reserved
from ....core.vault import VaultLockedError
from .base import ControlAction

_FILE_OPTIONS = frozenset({"file", "_raw_params"})
_FOLDER_OPTIONS = frozenset(
    {"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}
)
_OPTIONS = _FILE_OPTIONS | _FOLDER_OPTIONS | {"name", "hash_behaviour"}


class IncludeVars(ControlAction):
    def act(self, context: TaskContext, args: dict[str, Any]) -> Result:
        _check_options(args)
        result: Result = {}
        paths: list[str] = []
        variables: dict[Any, Any] = {}
        try:
            for path in _Folder(context, args).files() if args.get("dir") else [_find_file(context, args)]:
                variables = combine(variables, _load(context, path), recursive=False)
                paths.append(path)
        except (LimitError, UnansweredError, VaultLockedError):
            raise
        except CallboardError as error:
            result = {"failed": True, "message": error.message, "msg": error.report()}
        if name := args.get("name"):
            variables = {name: variables}
        if not result:
            if args.get("hash_behaviour") == "merge" != context.settings.hash_behaviour:
                known = context.templar.variables
                variables = combine(
                    {name: known[name] for name in variables if name in known}, variables, recursive=True
                )
            warn_if_reserved(variables)
            context.effects.append(SetVariables("include_vars", variables))
        return result | {"ansible_included_var_files": paths, "ansible_facts": variables}


def _check_options(args: dict[str, Any]) -> None:
    for name in args:
        if name not in _OPTIONS:
            raise CallboardError(
                f"{name} is not a valid option in include_vars", origin_of(name), suggest(name, _OPTIONS)
            )
    if args.keys() & _FILE_OPTIONS and args.keys() & _FOLDER_OPTIONS:
        raise CallboardError("You are mixing file only and dir only arguments, these are incompatible")
    for name in (*_FILE_OPTIONS, "dir", "name", "files_matching"):
        if args.get(name) and not isinstance(args[name], str):
            raise CallboardError(f"The option '{name}' of include_vars must be text.")
    if not isinstance(args.get("depth") or 0, int) and not str(args["depth"]).isdecimal():
        raise CallboardError("The option 'depth' of include_vars must be a whole number.")


def _find_file(context: TaskContext, args: dict[str, Any]) -> str:
    if not (name := args.get("file") or (args.get("_raw_params") or "").rstrip("\n")):
        raise CallboardError("Could not find file on the Ansible Controller: include_vars needs a `file` or a `dir`.")
    return context.find_file("vars", name)


def _load(context: TaskContext, path: str) -> dict[Any, Any]:
    data, was_encrypted = context.loader.load_current(path)
    if was_encrypted:
        context.no_log = True
    if not isinstance(data, dict | None):
        raise CallboardError(f"{path} must be stored as a dictionary/hash")
    return data or {}


class _Folder:
    def __init__(self, context: TaskContext, args: dict[str, Any]) -> None:
        self._root = _locate(context, args["dir"])
        self._depth = int(args.get("depth") or 0)
        self._wanted = _compile(args.get("files_matching") or "")
        ignored = args.get("ignore_files") or []
        self._ignored = [
            _compile(f"{text}$") for text in (ignored if isinstance(ignored, list) else str(ignored).split())
        ]
        self._extensions = args.get("extensions", ["yaml", "yml", "json"])
        self._skip_unknown = bool(args.get("ignore_unknown_extensions"))

    def files(self) -> Iterator[str]:
        if not isinstance(self._extensions, list):
            raise CallboardError("Invalid type for 'extensions' option, it must be a list")
        if not os.path.exists(self._root):
            raise CallboardError(f"{self._root} directory does not exist")
        if not os.path.isdir(self._root):
            raise CallboardError(f"{self._root} is not a directory")
        for folder, names in sorted(self._walk(self._root, ())):
            for name in names:
                if not self._wanted.search(name) or any(pattern.search(name) for pattern in self._ignored):
                    continue
                path = os.path.join(folder, name)
                if os.path.splitext(name)[1][1:] in self._extensions:
                    yield path
                elif not self._skip_unknown:
                    valid = ", ".join(map(str, self._extensions))
                    raise CallboardError(f"{path} does not have a valid extension: {valid}")

    def _walk(self, folder: str, above: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
        real = os.path.realpath(folder)
        if real in above or 0 < self._depth <= len(above):
            return
        try:
            paths = {name: os.path.join(folder, name) for name in sorted(os.listdir(folder))}
        except OSError as error:
            raise CallboardError(f"Could not read the folder '{folder}': {error.strerror}.") from None
        yield folder, [name for name, path in paths.items() if os.path.isfile(path)]
        for path in filter(os.path.isdir, paths.values()):
            yield from self._walk(path, (*above, real))


def _locate(context: TaskContext, folder: str) -> str:
    """In a role, a relative folder is under vars/; elsewhere it is beside the task's own file."""
    if not context.role_path:
        return os.path.join(os.path.dirname(context.origin.path) if context.origin else context.loader.basedir, folder)
    if folder.split("/")[0] != "vars":
        return os.path.join(context.role_path, "vars", folder)
    in_role = os.path.join(context.role_path, folder)
    return in_role if os.path.exists(in_role) else os.path.abspath(folder)


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise CallboardError(f"Invalid regular expression: {pattern.removesuffix('$')} ({error})") from None
