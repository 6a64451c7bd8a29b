"""What the screen remembers between runs."""

from __future__ import annotations

import os
from pathlib import Path

import msgspec

from .palette import DEFAULT

VERSION = 1


class Preferences(msgspec.Struct, frozen=True):
    version: int = VERSION
    theme: str = DEFAULT


def config_directory() -> Path:
    configured = os.environ.get("XDG_CONFIG_HOME", "")
    if not os.path.isabs(configured):
        configured = os.path.expanduser("~/.config")
    return Path(configured, "callboard")


def load_preferences(directory: Path) -> Preferences:
    """The defaults, if the file is missing or damaged."""
    try:
        return msgspec.json.decode((directory / "screen.json").read_bytes(), type=Preferences)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return Preferences()


def save_preferences(directory: Path, preferences: Preferences) -> None:
    """Raises OSError if it cannot. A file from a newer callboard is left as it is."""
    if load_preferences(directory).version > VERSION:
        raise OSError(f"{directory / 'screen.json'} was written by a newer callboard")
    directory.mkdir(parents=True, exist_ok=True)
    temporary = directory / f".screen.json.{os.getpid()}"
    try:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(preferences)) + b"\n")
        temporary.replace(directory / "screen.json")
    finally:
        temporary.unlink(missing_ok=True)
