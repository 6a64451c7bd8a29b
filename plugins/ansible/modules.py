"""A module written for Ansible, as callboard runs it."""

from __future__ import annotations

import copy
import hashlib
import json
import os
import re
import shlex
from collections.abc import Mapping
from functools import cache, cached_property
from typing import IO, Any, cast

from msgspec import Struct

from ...core.errors import CallboardError
from ...core.plugin_api.action import Module, Result, TaskContext
from ...core.plugin_api.connection import Bundle
from ...core.plugin_loader.search import BUILTIN, LEGACY, core_folder, split_name
from ...core.runtime import display
from ...core.values import masking
from ..module.batch import call_once
from ..module.edits import edits_by, is_known_editor
from ..module.interpreter import open_files_limit, python_command, with_discovered_interpreter
from ..module.jobs import start_job
from . import folders
from .archive import archive_for
from .builtin import core_file
from .bundle import REMOTE_PACKAGE, remote_bundle
from .folders import read_file
from .hints import INSTALL_EXTRA, OUT_OF_SCOPE, UPGRADE_CORE
from .imports import SourceFile
from .internal_arguments import internal_arguments
from .runtime import too_old

_SECRETS_LIMIT = 16 << 20
_PYTHON_MODULE = re.compile(
    rb"(?:from|import) +(?:ansible\.|ansible_collections\.\w+\.\w+\.plugins\.|\.\.+ *)module_utils"
)
_OLD_IMPORT_MARK = b"#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"
# A `path` alone is not enough: a module such as wait_for may be waiting for another host's edit.
_FILE_HELPERS = re.compile(rb"add_file_common_args|atomic_move|backup_local")
_CONTROL_BYTE = re.compile(rb"[\x00-\x06\x0b\x0e-\x1a\x1c-\x1f\x7f]")
# Modules that only look. Their commands' output is no progress, and may hold more than they return.
_QUIET = re.compile(r"setup|getent|.*_facts|.*_info")


@cache
def real_module(name: str) -> AnsibleModule | None:
    """ansible-core's own module of this short name, or None without ansible-core."""
    path = core_file("module", name)
    return AnsibleModule(f"{BUILTIN}.{name}", path) if path else None


class _Invocation(Struct, frozen=True):
    function: str
    args: dict[str, Any]
    bundles: tuple[Bundle, ...]
    warm: str | None = None


class AnsibleModule(Module):
    rehearsable = True

    def __init__(self, name: str, path: str) -> None:
        self.name = name
        self.path = path
        self._collection, self._short = split_name(name)
        self._overrides: Mapping[str, Any] = {}
        self.honours_check_mode = self._style == "python"

    def with_internal_arguments(self, internal: Mapping[str, Any]) -> AnsibleModule:
        """The same module, with internal arguments that an action plugin has chosen."""
        module = copy.copy(self)
        module._overrides = internal
        return module

    def run(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        with context.target.device_socket() as socket:
            invocation = self._invocation(context, args, socket)
            result = call_once(
                context,
                edits_by(self._base_name, args) if self._edits_files else [],
                invocation.function,
                invocation.args,
                bundles=(remote_bundle(), *invocation.bundles),
                download=cast(IO[bytes], _SecretsSink()),
                on_output=context.output,
                isolated=True,
                warm=invocation.warm,
            )
        if not isinstance(result, dict):
            raise CallboardError(f"The host gave no result for the module {self.name}.")
        return with_discovered_interpreter(context, result)

    def start_job(self, context: TaskContext, args: Mapping[str, Any]) -> Result:
        with context.target.device_socket() as socket:
            invocation = self._invocation(context, args, socket)
            request = invocation.args | {"keep_stderr": True}
            started = start_job(context, invocation.function, request, (remote_bundle(), *invocation.bundles))
        return with_discovered_interpreter(context, started)

    def _invocation(self, context: TaskContext, args: Mapping[str, Any], socket: str | None) -> _Invocation:
        if self._style == "windows":
            raise CallboardError(f"{self.name} is a module for Windows. {OUT_OF_SCOPE}", context.origin)
        shared = {
            "args": args,
            "internal": self._internal_arguments(context) | {"socket": socket},
            "environment": context.environment,
            "interpreter": self._interpreter(context),
            "python": python_command(context),
        }
        if self._style == "python":
            return self._python_invocation(context, shared)
        details = {"style": self._style, "program": self._program.key, "file_name": os.path.basename(self.path)}
        return _Invocation(f"{REMOTE_PACKAGE}.run:program_module", shared | details, (self._program,))

    def _python_invocation(self, context: TaskContext, shared: dict[str, Any]) -> _Invocation:
        if core_folder() is None:
            raise CallboardError(f"The module {self.name} needs ansible-core.", context.origin, INSTALL_EXTRA)
        if problem := too_old():
            display.warn(f"{problem} Its modules may work, but its other plugins will not. {UPGRADE_CORE}")
        archive = archive_for(self._source)
        bundles = archive.sources + archive.bytecode
        details = {
            "module": self._source.name,
            "library": archive.library,
            "archives": [bundle.key for bundle in bundles],
            "open_files": open_files_limit(context),
            "preload": archive.preload,
            "may_respawn": "ansible.module_utils.common.respawn" in archive.names,
            "live": not context.no_log and not _QUIET.fullmatch(self._short),
        }
        warm = f"{REMOTE_PACKAGE}.run:warm"
        return _Invocation(f"{REMOTE_PACKAGE}.run:python_module", shared | details, bundles, warm)

    def _internal_arguments(self, context: TaskContext) -> dict[str, Any]:
        as_written = context.action.rpartition(".")[2] == self._short.rpartition(".")[2]
        name = context.action if as_written else self.name.replace(BUILTIN, LEGACY)
        return {**internal_arguments(context), "module_name": name, **self._overrides}

    def _interpreter(self, context: TaskContext) -> list[str]:
        """The `#!` line, after any `ansible_NAME_interpreter`. An empty first word is the host's Python."""
        if self._style == "binary":
            return []
        if not self._shebang and self._style != "python":
            raise CallboardError(f"The module {context.action} does not start with a #! line.", context.origin)
        program, *options = self._shebang or ["python"]
        name = os.path.basename(program)
        if name == "python":
            return ["", *options]
        chosen = context.target_templar.variable(f"ansible_{name}_interpreter", None)
        return [*shlex.split(str(chosen or program)), *options]

    @cached_property
    def _text(self) -> bytes:
        return read_file(self.path)

    @property
    def _base_name(self) -> str:
        return self._short.rpartition(".")[2]

    @cached_property
    def _edits_files(self) -> bool:
        return is_known_editor(self._base_name) or bool(_FILE_HELPERS.search(self._text))

    @cached_property
    def _shebang(self) -> list[str]:
        first_line = self._text.partition(b"\n")[0].decode(errors="replace")
        return first_line[2:].split() if first_line.startswith("#!") else []

    @cached_property
    def _style(self) -> str:
        text = self._text
        if folders.is_for_windows(self.path):
            return "windows"
        if _CONTROL_BYTE.search(text, 0, 1024):
            return "binary"
        if _OLD_IMPORT_MARK in text or _PYTHON_MODULE.search(text):
            return "python"
        if b"<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>" in text:
            return "json_inline"
        return "json_file" if b"WANT_JSON" in text else "key_value"

    @cached_property
    def _source(self) -> SourceFile:
        if self._collection == BUILTIN:
            name = f"ansible.modules.{self._short}"
        elif self._collection == LEGACY:
            name = f"ansible.legacy.{self._short.replace('.', '_')}"
        else:
            name = f"ansible_collections.{self._collection}.plugins.modules.{self._short}"
        if _OLD_IMPORT_MARK in self._text:
            return SourceFile(name, self._text.replace(_OLD_IMPORT_MARK, b"from ansible.module_utils.basic import *"))
        return SourceFile(name, self._text, self.path)

    @cached_property
    def _program(self) -> Bundle:
        return Bundle(hashlib.sha256(self._text).hexdigest()[:20], data=self._text)


class _SecretsSink:
    """Receives a module's no_log values, as lines of JSON."""

    def __init__(self) -> None:
        self._pending = b""

    def write(self, data: bytes) -> int:
        *lines, self._pending = (self._pending + data).split(b"\n")
        try:
            secrets = [str(secret) for line in lines for secret in json.loads(line)]
        except (ValueError, TypeError, RecursionError):
            raise CallboardError("The host sent a malformed list of no_log values.") from None
        if len(self._pending) > _SECRETS_LIMIT:
            raise CallboardError(f"The module's no_log values are over the limit of {_SECRETS_LIMIT >> 20} MiB.")
        for secret in secrets:
            masking.add_sensitive(secret)
        return len(data)
