"""Makes ansible-core usable as a library in this process. Hold the registry's lock, or have one thread."""

from __future__ import annotations

import contextvars
import os
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_loader.search import core_folder, core_version
from ...core.runtime import display
from .hints import INSTALL_EXTRA, UPGRADE_CORE

# Ansible's note on its own settings, and its complaint about our lazy containers, which it then handles well.
_NOISE = r"Deprecation warnings can be disabled|Type '(dict|list)' is unsupported"
_OLDEST_CORE = (2, 19)
_LEVELS = (("[WARNING]: ", display.warn), ("[ERROR]: ", display.warn), ("[DEPRECATION WARNING]: ", display.deprecated))

_collection_paths: list[str] | None = None


def require_core(what: str) -> None:
    if core_folder() is None:
        raise CallboardError(f"{what} needs ansible-core.", hint=INSTALL_EXTRA)
    if problem := too_old():
        raise CallboardError(f"{what} cannot run: {problem}", hint=UPGRADE_CORE)


@cache
def too_old() -> str:
    """What is wrong with the version of ansible-core, if anything."""
    found = re.match(r"(\d+)\.(\d+)", core_version() or "")
    if found is None or (int(found[1]), int(found[2])) >= _OLDEST_CORE:
        return ""
    needed = ".".join(map(str, _OLDEST_CORE))
    return f"ansible-core {core_version()} in {core_folder()} is too old. callboard needs {needed} or later."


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
    # What its libraries say of ansible-core's own imports would come again with each fork.
    warnings.filterwarnings("ignore", module=r"ansible\._internal\.")
    from ansible import constants
    from ansible.utils.display import Display

    # Importing made this directory, and would remove it in an exit handler, which a worker never runs.
    with suppress(OSError):
        os.rmdir(constants.DEFAULT_LOCAL_TMP)
    Display.display = _show
    Display().verbosity = display.verbosity

    from ansible.plugins.loader import init_plugin_loader

    init_plugin_loader(list(collection_paths))


def template_context() -> contextvars.Context:
    """What is active while Ansible's templar runs a lookup. Some of its own lookups and filters need that."""
    return _captured_context().copy()


@cache
def _captured_context() -> contextvars.Context:
    from ansible.template import Templar, trust_as_template

    captured = []
    variables = {
        "capture": lambda: captured.append(contextvars.copy_context()),
        "terms": [trust_as_template("{{ capture() }}")],  # rendered when the lookup reads it
    }
    Templar(variables=variables).evaluate_expression(trust_as_template("query('ansible.builtin.items', terms)"))
    return captured[0]


def _show(_: object, msg: str, *args: Any, log_only: bool = False, **options: Any) -> None:
    """Everything that a plugin tells Ansible's Display ends here."""
    text = str(msg).strip("\n")
    if not (log_only or is_noise(text) or show_notice(text)):
        display.info(text)


def is_noise(text: str) -> bool:
    return re.match(rf"\s*\[[A-Z ]+\]: .*?(?:{_NOISE})", text) is not None


def show_notice(text: str) -> bool:
    """Returns whether it is a warning or an error of Ansible's Display, which then becomes a warning of ours."""
    for prefix, show in _LEVELS:
        if text.startswith(prefix):
            show(text.removeprefix(prefix).rstrip("\n"))
            return True
    return False


def describe(error: BaseException) -> str:
    """An exception's message, with its causes. Ansible's own errors already include theirs."""
    if isinstance(error, SystemExit):
        return f"The plugin tried to exit, with status {error.code!r}"
    text = str(error).strip() or type(error).__name__
    cause = describe(error.__cause__) if error.__cause__ else ""
    return text if cause in text else f"{text.rstrip('. ')}: {cause}"


def is_undefined_error(error: BaseException) -> bool:
    return any(kind.__name__ in ("AnsibleUndefinedVariable", "UndefinedError") for kind in type(error).__mro__)
