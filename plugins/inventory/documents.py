"""What YAML and TOML inventories have in common: a dictionary of groups, each with up to three sections."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...core.errors import ParseError
from ...core.runtime import display
from ...core.source import Origin, origin_of

_SECTIONS = ("hosts", "children", "vars")


def top_level_groups(document: object) -> dict[Any, Any]:
    if not isinstance(document, dict) or not document:
        raise ParseError("The file must hold a dictionary with at least one group.")
    if document.get("plugin"):
        raise ParseError("The file has a 'plugin' key, so it configures a plugin and lists no groups.")
    return document


def sections(group: str, definition: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    for key, entries in definition.items():
        if key in _SECTIONS:
            yield key, entries
        else:
            display.warn(
                f"'{key}' is left out of the group '{group}': it is not hosts, children or vars.", origin_of(key)
            )


def warn_not_a_group(name: object, origin: Origin | None) -> None:
    display.warn(f"The group '{name}' is left out, because it is not a dictionary.", origin)


def wrong_section_type(group: str, key: str, expected: str) -> ParseError:
    return ParseError(f"In the group '{group}', '{key}' must be a {expected}.", origin_of(key))
