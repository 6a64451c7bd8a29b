"""A task's result as Ansible prints it after `=>`, in JSON or YAML."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from ...core.plugin_loader import short_name
from ...core.settings import Settings
from .yaml_results import to_yaml

_NEVER_SHOWN = frozenset({"failed", "skipped", "exception", "warnings", "deprecations"})
_SHOWN_FROM_VVV = frozenset({"invocation", "diff"})
_HIDDEN_BY_DEBUG = frozenset({"changed", "invocation", "skip_reason", "ansible_loop_var", "ansible_index_var"})
_INTERNAL = "_ansible_"
_scalar = json.JSONEncoder(ensure_ascii=False).encode


class ResultFormatter:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._hidden = _NEVER_SHOWN if settings.verbosity >= 3 else _NEVER_SHOWN | _SHOWN_FROM_VVV

    def format(self, result: Mapping[str, Any], action: str, *, spread: bool = False) -> str:
        """`spread` puts each key on its own line, as -vvv does."""
        shown = {key: value for key, value in result.items() if key not in self._hidden}
        if short_name(action) == "debug":
            shown = _debug_view(shown)
        settings = self._settings
        if settings.result_format == "yaml":
            pretty = settings.pretty_results is not False
            return to_yaml(_without_internals(shown), pretty=pretty, shorten=pretty and settings.verbosity < 3)
        indent = 4 if spread or settings.verbosity >= 3 or settings.pretty_results else None
        text = to_json(shown, indent)
        if f'"{_INTERNAL}' in text:  # rare, so the whole result is seldom walked
            return to_json(_without_internals(shown), indent)
        return text


def to_json(value: Any, indent: int | None = None) -> str:
    if indent and type(value) is dict and len(value) == 1:
        # Python's fast encoder cannot indent, and this is what nearly every debug task prints.
        ((key, item),) = value.items()
        if isinstance(key, str) and isinstance(item, str | int | float):
            return escape_controls(f"{{\n{' ' * indent}{_scalar(key)}: {_scalar(item)}\n}}")
    try:
        text = json.dumps(value, indent=indent, ensure_ascii=False, sort_keys=True, default=str)
    except TypeError:  # keys of mixed types cannot be sorted
        text = json.dumps(value, indent=indent, ensure_ascii=False, default=str)
    return escape_controls(text)


def escape_controls(json_text: str) -> str:
    """JSON lets these through raw. Escaped, they are harmless to a terminal, and the data stays whole."""
    if json_text.isascii() and "\x7f" not in json_text:
        return json_text
    return re.sub(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda match: f"\\u{ord(match[0]):04x}", json_text)


def _debug_view(result: dict[str, Any]) -> dict[str, Any]:
    if "msg" in result:
        return {"msg": result["msg"]}
    return {key: value for key, value in result.items() if key not in _HIDDEN_BY_DEBUG}


def _without_internals(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_internals(item) for key, item in value.items() if not str(key).startswith(_INTERNAL)}
    if isinstance(value, list | tuple):
        return [_without_internals(item) for item in value]
    return value
