"""Warnings and deprecations: those in a result are shown, and those shown during a task go in its result."""

from __future__ import annotations

from ...events import Level
from ...playbook.keywords import as_tuple
from ...plugin_api.action import Result
from ...plugin_loader.routing import describe_deprecation
from ...runtime import display


def show_notices(result: Result) -> None:
    for warning in as_tuple(result.get("warnings")):
        display.warn(str(warning))
    for deprecation in as_tuple(result.get("deprecations")):
        display.deprecated(describe_deprecation(deprecation))


def add_notices(result: Result, notices: dict[str, list[str]]) -> None:
    if Level.WARNING in notices:
        result["warnings"] = [*dict.fromkeys(notices[Level.WARNING])]
    if Level.DEPRECATION in notices:
        entries = as_tuple(result.get("deprecations"))
        given = {describe_deprecation(entry): entry for entry in entries if isinstance(entry, dict)}
        result["deprecations"] = [given.get(text, {"msg": text}) for text in dict.fromkeys(notices[Level.DEPRECATION])]
