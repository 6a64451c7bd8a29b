"""Hosts, groups and tags for the shell's completion."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterable

from .reach import tag_counts
from .survey import survey


def hosts(prefix: str, parsed: Namespace) -> list[str]:
    groups = survey("groups", _sources(parsed)).groups or {"all": []}
    return _after_separator(prefix, [*groups, *groups["all"]], ",:!&")


def tags(prefix: str, parsed: Namespace) -> list[str]:
    return _after_separator(prefix, tag_counts(survey("plays", _sources(parsed)).plays or []), ",")


def _sources(parsed: Namespace) -> dict[str, object]:
    wanted = ("playbooks", "inventory", "extra_vars", "module_path")
    return {name: value for name, value in vars(parsed).items() if name in wanted and value}


def _after_separator(prefix: str, names: Iterable[str], separators: str) -> list[str]:
    before = re.sub(f"[^{separators}]*$", "", prefix)
    return [before + name for name in names]
