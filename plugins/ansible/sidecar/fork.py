"""A fork of the sidecar: serves the caller's requests, and lets plugins call back."""

from __future__ import annotations

import importlib
import io
import pkgutil
import socket
import sys
import threading
import traceback
from typing import Any

from ....core.errors import CallboardError, UndefinedError, UnreachableError
from ....core.runtime import display
from ....core.runtime.channel import Channel
from .. import runtime
from .messages import CallReply, CallRequest, PluginSetup

_channel: Channel
_asking = threading.RLock()  # a plugin may start threads


def prepare() -> None:
    """What every fork needs, done once in the sidecar."""
    from ansible.parsing import vault

    # Passwords stay with the caller, which may have to ask for one first.
    vault.VaultLib.decrypt_and_get_vault_id = lambda _, text, *args, **options: (_decrypt(text), None, None)
    vault.VaultSecretsContext.initialize(vault.VaultSecretsContext([]))
    for part in ("actions", "lookups", "inventory"):
        importlib.import_module(f"{__package__}.{part}")


def _decrypt(text: str | bytes) -> Any:
    return ask("decrypt", text.encode() if isinstance(text, str) else bytes(memoryview(text)))


def serve(descriptor: int, scratch: str, failure: BaseException | None) -> None:
    global _channel
    _channel = Channel(socket.socket(fileno=descriptor))
    _channel.socket.settimeout(None)  # a preloaded plugin may have set a default for all sockets
    setup = _channel.receive()
    display.sink = lambda log: ask("log", log)
    display.verbosity = setup.verbosity
    sys.stdout = sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Printed()), line_buffering=True, errors="replace")
    while True:
        request = _channel.receive()
        try:
            if failure:
                raise CallboardError(f"ansible-core failed to load: {runtime.describe(failure)}")
            _configure(setup, scratch)
            function = pkgutil.resolve_name(f"{__package__}.{request.function}")
            reply = CallReply(function(setup, *request.args))
        except BaseException as error:
            reply = CallReply(error=_our_error(error))
        sys.stdout.flush()
        with _asking:
            _channel.send(reply)


def ask(function: str, *args: Any) -> Any:
    """Call one of the caller's services. Its errors arrive as the ones that Ansible's plugins expect."""
    with _asking:
        _channel.send(CallRequest(function, args))
        reply = _channel.receive()
    if reply.error is None:
        return reply.value
    from ansible import errors

    if isinstance(reply.error, UnreachableError):
        raise errors.AnsibleConnectionFailure(str(reply.error))
    if isinstance(reply.error, UndefinedError):
        raise errors.AnsibleUndefinedVariable(str(reply.error))
    raise errors.AnsibleError(str(reply.error))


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


def _configure(setup: PluginSetup, scratch: str) -> None:
    from ansible import constants
    from ansible.plugins.loader import add_all_plugin_dirs
    from ansible.utils.display import Display

    if scratch != constants.DEFAULT_LOCAL_TMP:
        constants.DEFAULT_LOCAL_TMP = scratch
        Display().verbosity = setup.verbosity
        for folder in setup.folders:
            add_all_plugin_dirs(folder)


def ansible_loader(kind: str) -> Any:
    return getattr(importlib.import_module("ansible.plugins.loader"), f"{kind}_loader")


def load_plugin(setup: PluginSetup, **arguments: Any) -> Any:
    plugin = ansible_loader(setup.kind).get(setup.name.removeprefix("ansible.legacy."), **arguments)
    if plugin is None:
        raise CallboardError(f"ansible-core could not load the {setup.kind} plugin '{setup.name}'.")
    return plugin


def data_loader(setup: PluginSetup) -> Any:
    from ansible.parsing.dataloader import DataLoader

    loader = DataLoader()
    loader.set_basedir(setup.basedir)
    loader.set_vault_secrets([("default", None)])  # it refuses a vaulted file if it thinks that there is no password
    return loader


class _Printed(io.RawIOBase):
    """What a plugin prints becomes lines of the run's log."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if text := bytes(data).decode(errors="replace").rstrip("\n"):
            display.info(text)
        return len(data)
