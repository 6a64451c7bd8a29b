"""One session, seen from its fork: serves the caller's requests, and lets plugins call back."""

from __future__ import annotations

import importlib
import io
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from ....core.errors import CallboardError, UndefinedError, UnreachableError
from ....core.runtime import display
from .. import runtime
from .messages import Opening, Reply, Request

_link: Connection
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
    global _link
    _link = Connection(descriptor)
    opening = _link.recv()
    display.sink = lambda log: ask("log", log)
    display.verbosity = opening.verbosity
    sys.stdout = sys.stderr = io.TextIOWrapper(io.BufferedWriter(_Printed()), line_buffering=True, errors="replace")
    while True:
        request = _link.recv()
        try:
            if failure:
                raise CallboardError(f"ansible-core failed to load: {runtime.describe(failure)}")
            _configure(opening, scratch)
            module, _, function = request.function.partition(":")
            reply = Reply(getattr(importlib.import_module(f"{__package__}.{module}"), function)(opening, *request.args))
        except BaseException as error:
            reply = Reply(error=_our_error(error))
        sys.stdout.flush()
        with _asking:
            _link.send(reply)


def ask(function: str, *args: Any) -> Any:
    """Call one of the session's services. Its errors arrive as the ones that Ansible's plugins expect."""
    with _asking:
        _link.send(Request(function, args))
        reply = _link.recv()
    if reply.error is None:
        return reply.value
    from ansible import errors

    if isinstance(reply.error, UnreachableError):
        raise errors.AnsibleConnectionFailure(str(reply.error))
    raise (errors.AnsibleUndefinedVariable if isinstance(reply.error, UndefinedError) else errors.AnsibleError)(
        str(reply.error)
    )


def _our_error(error: BaseException) -> CallboardError:
    if isinstance(error, CallboardError):
        return error
    if display.verbosity >= 3:
        import traceback

        display.verbose(3, "".join(traceback.format_exception(error)))
    if any(kind.__name__ == "AnsibleConnectionFailure" for kind in type(error).__mro__):
        return UnreachableError(runtime.describe(error))
    return (UndefinedError if runtime.is_undefined_error(error) else CallboardError)(runtime.describe(error))


def _configure(opening: Opening, scratch: str) -> None:
    from ansible import constants
    from ansible.plugins.loader import add_all_plugin_dirs
    from ansible.utils.display import Display

    if scratch != constants.DEFAULT_LOCAL_TMP:
        constants.DEFAULT_LOCAL_TMP = scratch
        Display().verbosity = opening.verbosity
        for folder in opening.folders:
            add_all_plugin_dirs(folder)


def ansible_loader(kind: str) -> Any:
    return getattr(importlib.import_module("ansible.plugins.loader"), f"{kind}_loader")


def load_plugin(opening: Opening, **arguments: Any) -> Any:
    plugin = ansible_loader(opening.kind).get(opening.name.removeprefix("ansible.legacy."), **arguments)
    if plugin is None:
        raise CallboardError(f"ansible-core could not load the {opening.kind} plugin '{opening.name}'.")
    return plugin


def data_loader(opening: Opening) -> Any:
    from ansible.parsing.dataloader import DataLoader

    loader = DataLoader()
    loader.set_basedir(opening.basedir)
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
