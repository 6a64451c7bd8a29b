"""Makes ansible-core usable as a library in this process. Hold the registry's lock, or have one thread."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_loader.search import core_folder
from ...core.runtime import display
from .hints import INSTALL_EXTRA

_LEVELS = (("[WARNING]: ", display.warn), ("[ERROR]: ", display.warn), ("[DEPRECATION WARNING]: ", display.deprecated))

_collection_paths: list[str] | None = None


def require_core(what: str) -> None:
    if core_folder() is None:
        raise CallboardError(f"{what} needs ansible-core.", hint=INSTALL_EXTRA)


def start(collection_paths: Sequence[str]) -> None:
    global _collection_paths
    if _collection_paths is None:
        _import_core(collection_paths)
    else:
        _add_paths([path for path in collection_paths if path not in _collection_paths])
    _collection_paths = list(collection_paths)


def _add_paths(new: list[str]) -> None:
    """Only a later playbook adds a path, which is its `collections` directory."""
    from ansible.utils.collection_loader import AnsibleCollectionConfig as config

    if new:
        config.playbook_paths = [os.path.dirname(path) for path in (*config.playbook_paths, *new)]


def _import_core(collection_paths: Sequence[str]) -> None:
    from ansible import constants
    from ansible.utils.display import Display

    # Importing made this directory, and would remove it in an exit handler, which a worker never runs.
    with suppress(OSError):
        os.rmdir(constants.DEFAULT_LOCAL_TMP)
    Display.display = _show
    Display().verbosity = display.verbosity

    from ansible.plugins.loader import init_plugin_loader

    init_plugin_loader(list(collection_paths))


def _show(_: object, msg: str, *args: Any, log_only: bool = False, **options: Any) -> None:
    """Everything that a plugin tells Ansible's Display ends here."""
    text = str(msg).strip("\n")
    if log_only or "Deprecation warnings can be disabled" in text:
        return
    for prefix, show in _LEVELS:
        if text.startswith(prefix):
            show(text.removeprefix(prefix))
            return
    display.info(text)


def describe(error: BaseException) -> str:
    """An exception's message, with its causes. Ansible's own errors already include theirs."""
    if isinstance(error, SystemExit):
        return f"The plugin tried to exit, with status {error.code!r}"
    text = str(error).strip() or type(error).__name__
    cause = describe(error.__cause__) if error.__cause__ else ""
    return text if cause in text else f"{text.rstrip('. ')}: {cause}"


def is_undefined_error(error: BaseException) -> bool:
    return any(kind.__name__ in ("AnsibleUndefinedVariable", "UndefinedError") for kind in type(error).__mro__)
