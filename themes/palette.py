"""Reads palette files: the bundled ones, and the user's own."""

from __future__ import annotations

import re
from pathlib import Path

import msgspec
import yaml

from ..core.errors import CallboardError, suggest

BUNDLED = Path(__file__).parent
STYLESHEET = BUNDLED / "screen.tcss"
DEFAULT = "dark"
_FIELDS = ("dark", "extends", "colours")


class Colours(msgspec.Struct, frozen=True):
    background: str
    surface: str  # the header, the key bar and dialogs
    selection: str
    border: str
    text: str
    muted: str
    faint: str  # what has not happened yet
    accent: str
    ok: str
    changed: str
    failed: str
    unreachable: str
    running: str
    waiting: str
    slow: str
    added: str
    removed: str


class Palette(msgspec.Struct, frozen=True):
    name: str
    dark: bool
    colours: Colours


def load_palettes(user_directory: Path) -> tuple[dict[str, Palette], list[str]]:
    """The palettes by name, and what is wrong with each of the user's files that could not be used."""
    paths = sorted(BUNDLED.glob("*.yml"), key=lambda path: path.stem != DEFAULT)
    bundled = {path.stem: _read(path, {}) for path in paths}
    palettes = dict(bundled)
    problems = []
    for path in sorted([*user_directory.glob("*.yml"), *user_directory.glob("*.yaml")]):
        try:
            palettes[path.stem] = _read(path, bundled)
        except yaml.MarkedYAMLError as error:
            place = f"line {error.problem_mark.line + 1}" if error.problem_mark else "it"
            problems.append(f"The theme {path} was left out: {place} is not valid YAML ({error.problem}).")
        except (CallboardError, OSError, yaml.YAMLError, RecursionError, ValueError) as error:
            problems.append(f"The theme {path} was left out: {error}")
    return palettes, problems


def _read(path: Path, bases: dict[str, Palette]) -> Palette:
    if not re.fullmatch(r"[\w.-]+", path.stem):
        raise CallboardError("its name may have only letters, digits, dots and dashes.")
    data = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    if not isinstance(data, dict) or not isinstance(data.get("colours", {}), dict):
        raise CallboardError("it must be a mapping, with a mapping under 'colours'.")
    colours = data.get("colours", {})
    _refuse_unknown("key", list(data), _FIELDS)
    _refuse_unknown("colour", list(colours), Colours.__struct_fields__)
    for role, value in colours.items():
        if not isinstance(value, str) or not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
            raise CallboardError(f"""the colour '{role}' must be written as "#rrggbb", with the quotes.""")
    if not isinstance(data.get("dark", True), bool):
        raise CallboardError("'dark' must be true or false.")
    if not bases:
        return Palette(path.stem, data["dark"], Colours(**colours))
    usual_base = DEFAULT if data.get("dark", True) else "light"
    extends = str(data.get("extends") or usual_base)
    _refuse_unknown("theme", [extends], tuple(bases))
    base = bases[extends]
    return Palette(path.stem, data.get("dark", base.dark), msgspec.structs.replace(base.colours, **colours))


def _refuse_unknown(kind: str, names: list[object], known: tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise CallboardError(f"there is no {kind} '{name}'. {suggest(name, known)}".strip())
