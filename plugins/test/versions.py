"""The `version` test. Each scheme turns a version into a key that sorts as the scheme says."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from packaging.version import Version

from ...core.errors import TemplateError

# How the first version may stand to the second, for each way of writing an operator.
_OPERATORS = {
    ("<", "lt"): {"older"},
    ("<=", "le"): {"older", "same"},
    ("==", "=", "eq"): {"same"},
    (">=", "ge"): {"same", "newer"},
    (">", "gt"): {"newer"},
    ("!=", "<>", "ne"): {"older", "newer"},
}
_ACCEPTED = {spelling: standings for spellings, standings in _OPERATORS.items() for spelling in spellings}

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
        raise ValueError(f"'{version}' is not a strict version, such as 1.2, 1.2.3 or 1.2b1.")
    major, minor, patch, stage, stage_number = match.groups("0")
    is_release = stage == "0"
    return int(major), int(minor), int(patch), is_release, stage, int(stage_number)


def _semantic(version: str) -> Any:
    if not (match := _SEMANTIC.fullmatch(version)):
        raise ValueError(f"'{version}' is not a semantic version, such as 1.2.3 or 1.2.3-rc.1.")
    major, minor, patch, prerelease = match.groups("")
    is_release = not prerelease
    labels = [(0, int(label)) if label.isdigit() else (1, label) for label in prerelease.split(".")]  # numbers first
    return int(major), int(minor), int(patch), is_release, labels


_SCHEMES: dict[str, Callable[[str], Any]] = {
    "loose": _loose,
    "strict": _strict,
    "semver": _semantic,
    "semantic": _semantic,
    "pep440": Version,
}


def compare(value: Any, version: Any, operator: str = "eq", strict: Any = None, version_type: Any = None) -> bool:
    if operator not in _ACCEPTED:
        raise TemplateError(f"The operator must be one of {', '.join(_ACCEPTED)}, not {operator!r}.")
    return _standing(value, version, _scheme(strict, version_type)) in _ACCEPTED[operator]


def _scheme(strict: Any, version_type: Any) -> str:
    if version_type is None:
        return "strict" if strict else "loose"
    if strict is not None:
        raise TemplateError("`strict` is another way to write version_type='strict', so give only one of them.")
    if version_type and version_type not in _SCHEMES:
        raise TemplateError(f"version_type must be one of {', '.join(_SCHEMES)}, not {version_type!r}.")
    return str(version_type or "loose")


def _standing(first: Any, second: Any, scheme: str) -> str:
    """Whether the first version is "older" than the second, the "same" or "newer"."""
    first_key = _sort_key(first, scheme, "The version value")
    second_key = _sort_key(second, scheme, "The version to compare against")
    if first_key == second_key:
        return "same"
    try:
        return "older" if first_key < second_key else "newer"
    except TypeError:
        reason = "one has a number where the other has text"
        raise TemplateError(f"The versions '{first}' and '{second}' cannot be compared: {reason}.") from None


def _sort_key(version: Any, scheme: str, subject: str) -> Any:
    if not version:
        raise TemplateError(f"{subject} cannot be empty, and {version!r} is.")
    return _SCHEMES[scheme](str(version))
