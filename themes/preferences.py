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


def config_folder() -> Path:
    configured = os.environ.get("XDG_CONFIG_HOME", "")
    return Path(configured if os.path.isabs(configured) else os.path.expanduser("~/.config"), "callboard")


def load_preferences(folder: Path) -> Preferences:
    """The defaults, if the file is missing or damaged."""
    try:
        return msgspec.json.decode((folder / "screen.json").read_bytes(), type=Preferences)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return Preferences()


def save_preferences(folder: Path, preferences: Preferences) -> None:
    """Raises OSError if it cannot. A file from a newer callboard is left as it is."""
    if load_preferences(folder).version > VERSION:
        raise OSError(f"{folder / 'screen.json'} was written by a newer callboard")
    folder.mkdir(parents=True, exist_ok=True)
    temporary = folder / f".screen.json.{os.getpid()}"
    try:
        temporary.write_bytes(msgspec.json.format(msgspec.json.encode(preferences)) + b"\n")
        temporary.replace(folder / "screen.json")
    finally:
        temporary.unlink(missing_ok=True)
