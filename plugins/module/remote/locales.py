"""The locale that the commands of one of Ansible's modules get."""

from __future__ import annotations

import os
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ....core.agent.remote.locales import coerced, encoding_of
    from .task import Task
else:
    from callboard_agent.locales import coerced, encoding_of

_CATEGORIES = (
    *("LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_MONETARY", "LC_NUMERIC", "LC_TIME"),
    *("LC_ADDRESS", "LC_IDENTIFICATION", "LC_MEASUREMENT", "LC_NAME", "LC_PAPER", "LC_TELEPHONE"),
)
_FALLBACKS = ("C.utf8", "C.UTF-8", "en_US.utf8", "en_US.UTF-8", "C", "POSIX")

_listed: dict[str | None, list[str]] = {}  # what `locale -a` prints, by the program's path


def with_usable_locale(task: Task) -> dict[str, str]:
    """The task's environment. If it names a locale that the host lacks, one that the host has takes over."""
    environment = task.given_environment
    if environment.get("LOCPATH") != os.environ.get("LOCPATH"):  # its locales are out of this process's sight
        return environment
    environment = coerced(environment)
    if all(map(encoding_of, _named_locales(environment))):
        return environment
    installed = _installed_locales(task)
    fallback = next((name for name in _FALLBACKS if name in installed), "C")
    return {**environment, "LANG": fallback, "LC_ALL": fallback, "LC_MESSAGES": fallback}


def _named_locales(environment: dict[str, str]) -> set[str]:
    if environment.get("LC_ALL"):
        return {environment["LC_ALL"]}
    default = environment.get("LANG") or "C"
    return {environment.get(category) or default for category in _CATEGORIES}


def _installed_locales(task: Task) -> list[str]:
    program = task.which("locale")
    if program and program not in _listed:
        with suppress(OSError):
            finished = task.call.run([program, "-a"], env=task.given_environment, live=False)
            _listed[program] = finished.stdout.decode(errors="replace").split()
    return _listed.get(program, [])
