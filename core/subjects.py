"""What a change is about: a path, a package, a service, a user or a group, as the task's arguments name it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .events import Subject

_NAMING_PATHS = ("file", "lineinfile", "blockinfile", "replace", "mount")  # their `name` is a path too
_PACKAGES = (
    *("package", "apt", "dnf", "dnf5", "yum", "apk", "pacman", "zypper", "homebrew", "pkgng", "portage", "snap"),
    *("flatpak", "pip", "pipx", "npm", "gem", "cargo"),
)
_SERVICES = ("service", "systemd", "systemd_service", "sysvinit", "supervisorctl", "runit", "launchd")
_BY_MODULE = (
    dict.fromkeys(_NAMING_PATHS, ("path", ("path", "dest", "destfile", "name")))
    | dict.fromkeys(_PACKAGES, ("package", ("name", "pkg", "package", "deb")))
    | dict.fromkeys(_SERVICES, ("service", ("name", "service", "unit")))
    | {"user": ("user", ("name", "user")), "group": ("group", ("name",))}
)
_ANY_OTHER = ("path", ("dest", "path"))


def subject_of(action: str, arguments: Mapping[str, Any]) -> Subject | None:
    kind, keys = _BY_MODULE.get(action.rpartition(".")[2], _ANY_OTHER)
    value = next((arguments[key] for key in keys if arguments.get(key)), None)
    if value is None:
        return None
    # A module does not say which of a list's packages it changed, so they stay together.
    return Subject(kind, ", ".join(map(str, value)) if isinstance(value, list) else str(value))
