"""A fork of the sidecar: serves the caller's requests, and lets plugins call back."""

from __future__ import annotations

import importlib
import io
import os
import socket
import sys
import threading
import traceback
from functools import cache, partial
from typing import Any

from ....core.errors import CallboardError, UndefinedError, UnreachableError
from ....core.runtime import display
from ....core.runtime.channel import Channel
from ....core.source import SourceStr
from .. import runtime
from ..jinja_functions import plain
from . import preloading
from .messages import CallReply, CallRequest, PluginSetup, Printed
from .references import References

collection_paths: list[str] = []

_channel: Channel
_scratch: str
_environment: dict[bytes, bytes]  # as the caller knows it
_listening = threading.RLock()  # a plugin may start threads


@cache
def import_core() -> BaseException | None:
    """Done once in the sidecar, unless the fork is the first to need it. Gives the failure, for each fork to report."""
    try:
        runtime.start(collection_paths)
        from ansible.parsing import vault

        # Passwords stay with the caller, which may have to ask for one first.
        vault.VaultLib.decrypt_and_get_vault_id = lambda _, text, *args, **options: (_decrypt(text), None, None)
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext([]))
        for part in ("actions", "lookups", "inventory", "vars_plugins"):
            importlib.import_module(f"{__package__}.{part}")
        runtime.template_context()
    except Exception as error:
        return error
    return None


def _decrypt(text: str | bytes) -> Any:
    return ask("decrypt", text.encode() if isinstance(text, str) else bytes(memoryview(text)))


def serve(descriptor: int, scratch: str) -> None:
    global _channel, _scratch, _environment
    _channel = Channel(socket.socket(fileno=descriptor))
    _channel.socket.settimeout(None)  # a preloaded library may have set a default for all sockets
    _scratch = scratch
    _environment = dict(os.environb)
    display.sink = _channel.send
    sys.stdout = sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Output()), line_buffering=True, errors="replace")
    while True:
        with _listening:
            request = _channel.receive()
        reply = _answer(request)
        with _listening:
            _channel.send(reply)


def _answer(request: CallRequest) -> CallReply:
    value = failure = None
    try:
        function = _function(request.function)
        if request.setup:
            display.verbosity = request.setup.verbosity
            if request.setup.needs_core:
                _configure_core(request.setup.folders)
            function = partial(function, request.setup)
        value = function(*request.args)
    except BaseException as error:
        failure = _our_error(error)
    sys.stdout.flush()
    return CallReply(value, failure, _changed_environment())


@cache
def _function(name: str) -> Any:
    module, _, function = name.partition(":")
    if module not in ("fork", "filters"):
        _require_core()
    return getattr(importlib.import_module(f"{__package__}.{module}"), function)


def _changed_environment() -> dict[str, str] | None:
    global _environment
    before, _environment = _environment, dict(os.environb)
    return None if before == _environment else dict(os.environ)


def ask(function: str, *args: Any) -> Any:
    """Call one of the caller's services. Its errors arrive as the ones that Ansible's plugins expect."""
    reply = _reply_to(CallRequest(function, args))
    if reply.error is None:
        return reply.value
    from ansible import errors

    if isinstance(reply.error, UnreachableError):
        raise errors.AnsibleConnectionFailure(str(reply.error))
    if isinstance(reply.error, UndefinedError):
        raise errors.AnsibleUndefinedVariable(str(reply.error))
    raise errors.AnsibleError(str(reply.error))


def _reply_to(request: CallRequest) -> CallReply:
    with _listening:
        _channel.send(request)
        while isinstance(message := _channel.receive(), CallRequest):
            _channel.send(_answer(message))
    reply: CallReply = message
    return reply


def _ask_to_apply(*args: Any) -> Any:
    reply = _reply_to(CallRequest("apply", args))
    if reply.error:
        raise reply.error
    return reply.value


def _with_trust(value: Any) -> Any:
    """Only plugins that need ansible-core are sent trusted text."""
    if type(value) is not SourceStr:
        return value
    from ansible.template import trust_as_template

    return trust_as_template(str(value))


references = References(_ask_to_apply, _with_trust)


def apply(*args: Any) -> Any:
    return references.apply(plain, *args)


def _our_error(error: BaseException) -> CallboardError:
    if isinstance(error, CallboardError):
        return error
    if display.verbosity >= 3:
        display.verbose(3, "".join(traceback.format_exception(error)))
    if any(kind.__name__ == "AnsibleConnectionFailure" for kind in type(error).__mro__):
        return UnreachableError(runtime.describe(error))
    if runtime.is_undefined_error(error):
        return UndefinedError(runtime.describe(error))
    return CallboardError(runtime.describe(error))


def _require_core() -> None:
    if failure := import_core():
        raise CallboardError(f"ansible-core failed to load: {runtime.describe(failure)}")


@cache
def _configure_core(folders: tuple[str, ...]) -> None:
    _require_core()
    from ansible import constants
    from ansible.plugins.loader import add_all_plugin_dirs
    from ansible.utils.display import Display

    constants.DEFAULT_LOCAL_TMP = _scratch
    Display().verbosity = display.verbosity
    for folder in folders:
        add_all_plugin_dirs(folder)


def suggest_preloading(kind: str, names: list[str]) -> None:
    preloading.suggest(_scratch, kind, names)


def ansible_loader(kind: str) -> Any:
    return getattr(importlib.import_module("ansible.plugins.loader"), f"{kind}_loader")


def load_plugin(setup: PluginSetup, **arguments: Any) -> Any:
    plugin = ansible_loader(setup.kind).get(setup.name.removeprefix("ansible.legacy."), **arguments)
    if plugin is None:
        raise CallboardError(f"ansible-core could not load the {setup.kind} plugin '{setup.name}'.")
    if setup.kind in ("action", "lookup") and not setup.name.startswith("ansible.legacy."):
        suggest_preloading(setup.kind, [setup.name])
    return plugin


def data_loader(setup: PluginSetup) -> Any:
    from ansible.parsing.dataloader import DataLoader

    loader = DataLoader()
    loader.set_basedir(setup.basedir)
    loader.set_vault_secrets([("default", None)])  # it refuses a vaulted file if it thinks that there is no password
    return loader


class _Output(io.RawIOBase):
    """What a plugin prints becomes lines of the run's log."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if text := bytes(data).decode(errors="replace").rstrip("\n"):
            _channel.send(Printed(text))
        return len(data)
