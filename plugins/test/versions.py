"""The `version` test. Each scheme turns a version into a key that sorts as the scheme says."""

from __future__ import annotations

import operator as operators
import re
from collections.abc import Callable
from typing import Any

from ...core.errors import TemplateError

_SPELLINGS = {"eq": "== = eq", "lt": "< lt", "le": "<= le", "gt": "> gt", "ge": ">= ge", "ne": "!= <> ne"}
_OPERATORS = {word: getattr(operators, name) for name, words in _SPELLINGS.items() for word in words.split()}

_STRICT = re.compile(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", re.ASCII)
_NUMBER = r"(?:0|[1-9]\d*)"
_LABEL = rf"(?:{_NUMBER}|\d*[a-zA-Z-][\da-zA-Z-]*)"
_SEMANTIC = re.compile(
    rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER})(?:-({_LABEL}(?:\.{_LABEL})*))?(?:\+[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*)?"
)


def _loose(version: str) -> Any:
    parts = re.split(r"(\d+|[a-z]+)|\.", version)
    return [int(part) if part.isdecimal() else part for part in parts if part]


def _strict(version: str) -> Any:
    if not (match := _STRICT.fullmatch(version)):
        raise ValueError(f"invalid version number '{version}'")
    stage = (0, match[4], int(match[5])) if match[4] else (1,)
    return int(match[1]), int(match[2]), int(match[3] or 0), stage


def _semantic(version: str) -> Any:
    if not (match := _SEMANTIC.fullmatch(version)):
        raise ValueError(f"invalid semantic version '{version}'")
    labels = [(0, int(label)) if label.isdigit() else (1, label) for label in (match[4] or "").split(".")]
    return int(match[1]), int(match[2]), int(match[3]), not match[4], labels


def _pep440(version: str) -> Any:
    from packaging.version import Version

    return Version(version)


_SCHEMES: dict[str, Callable[[str], Any]] = {
    "loose": _loose,
    "strict": _strict,
    "semver": _semantic,
    "semantic": _semantic,
    "pep440": _pep440,
}


def compare(value: Any, version: Any, operator: str = "eq", strict: Any = None, version_type: Any = None) -> bool:
    if strict is not None and version_type is not None:
        raise TemplateError("Cannot specify both 'strict' and 'version_type'")
    if not value:
        raise TemplateError("Input version value cannot be empty")
    if not version:
        raise TemplateError("Version parameter to compare against cannot be empty")
    scheme = "strict" if strict else version_type or "loose"
    if scheme not in _SCHEMES:
        raise TemplateError(f"Invalid version type ({scheme}). Must be one of {', '.join(map(repr, _SCHEMES))}")
    if operator not in _OPERATORS:
        raise TemplateError(f"Invalid operator type ({operator}). Must be one of {', '.join(map(repr, _OPERATORS))}")
    try:
        left, right = _SCHEMES[scheme](str(value)), _SCHEMES[scheme](str(version))
        return bool(_OPERATORS[operator](0 if left == right else -1 if left < right else 1, 0))
    except (TypeError, ValueError) as error:
        raise TemplateError(f"Version comparison failed: {error}") from error
