"""How the text of a setting becomes a value. Each reader raises ValueError with what it expected."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from ..values.convert import to_bool
from ..values.key_values import unquote


class Written(NamedTuple):
    """A setting as the user wrote it."""

    text: str
    name: str  # "ANSIBLE_FORKS", or "[defaults] forks"
    file: str | None = None

    def __str__(self) -> str:
        return f"{self.name} in {self.file}" if self.file else self.name


class NotBooleanError(ValueError):
    """Ansible takes such a value for false, and goes on."""


def text(written: Written) -> str:
    return unquote(written.text) if written.file else written.text


def boolean(written: Written) -> bool:
    try:
        return to_bool(written.text.strip() or False)
    except ValueError:
        raise NotBooleanError("true or false") from None


def integer(written: Written) -> int:
    try:
        number = float(written.text)
    except ValueError:
        raise ValueError("a whole number") from None
    if not number.is_integer():
        raise ValueError("a whole number")
    return int(number)


def names(written: Written) -> tuple[str, ...]:
    parts = [unquote(part.strip()) for part in written.text.split(",")]
    return tuple(part for part in parts if part)


def choice(*choices: str) -> Callable[[Written], str]:
    def read(written: Written) -> str:
        value = text(written)
        if value not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return value

    return read


def path(written: Written) -> str | None:
    return _resolve(written.text, written) if written.text else None


def colon_paths(written: Written) -> tuple[str, ...]:
    return tuple(_resolve(part, written) for part in written.text.split(os.pathsep))


def comma_paths(written: Written) -> tuple[str, ...]:
    return tuple(_resolve(part.strip(), written) for part in written.text.split(","))


def absolute_path(name: str, directory: str = "") -> str:
    return os.path.abspath(os.path.join(directory, os.path.expanduser(os.path.expandvars(name))))


def _resolve(name: str, written: Written) -> str:
    """A path in a file is relative to that file, unless it names the working directory as {{CWD}}."""
    start = os.path.dirname(written.file) if written.file else ""
    return absolute_path(name.replace("{{CWD}}", os.getcwd()), start)
