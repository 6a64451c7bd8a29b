"""How many hosts and tasks some settings select, as far as a survey can tell."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ...core.errors import CallboardError, suggest
from ...core.inventory.graph import LOCALHOST_NAMES
from ...core.inventory.manager import match_in_groups
from ...core.inventory.patterns import split_pattern
from ...core.settings import Settings
from ...core.tags import SPECIAL_TAGS, is_wanted
from .findings import Findings, PlayOutline


class Reach(Struct):
    hosts: list[str]
    tasks: int
    includes: int
    is_partial: bool  # the run may find other hosts


def reach_of(settings: Settings, inventory: Findings, plays: Sequence[PlayOutline]) -> Reach:
    groups = inventory.groups or {"all": []}
    limit = settings.limit or ""
    allowed = set(_match(limit, groups)) if limit and "@" not in limit else None
    is_partial = bool(inventory.unread) or inventory.groups is None or "@" in limit
    reach = Reach([], 0, 0, is_partial or any(play.patterns is None for play in plays))
    hosts: dict[str, None] = {}
    for play in plays:
        found = [host for host in _match(play.patterns or [], groups) if allowed is None or host in allowed]
        hosts |= dict.fromkeys(found)
        if found or is_partial or play.patterns is None:
            wanted = [count for count in play.counts if is_wanted(set(count.tags), settings)]
            reach.tasks += sum(count.tasks for count in wanted)
            reach.includes += sum(count.includes for count in wanted)
    reach.hosts = list(hosts)
    return reach


def tag_counts(plays: Sequence[PlayOutline]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for play in plays:
        for count in play.counts:
            counts.update(dict.fromkeys(count.tags, count.tasks))
    return dict(sorted(counts.items()))


def unknown_hosts(settings: Settings, inventory: Findings) -> Iterator[str]:
    if inventory.groups is None or inventory.unread or "@" in (settings.limit or ""):
        return
    known = [*inventory.groups, *inventory.groups["all"]]
    for term in split_pattern(settings.limit or ""):
        name = term.lstrip("!&")
        if name not in (*inventory.groups, *LOCALHOST_NAMES) and not _match([name], inventory.groups):
            yield f"No host or group matches '{name}'. {suggest(name, known)}".rstrip()


def unknown_tags(settings: Settings, plays: Sequence[PlayOutline]) -> Iterator[str]:
    known = tag_counts(plays)
    for tag in (*settings.tags, *settings.skip_tags):
        if tag not in known and tag not in SPECIAL_TAGS:
            yield f"No task has the tag '{tag}', unless an include brings it. {suggest(tag, known)}".rstrip()


def _match(pattern: str | Sequence[str], groups: dict[str, list[str]]) -> list[str]:
    try:
        return match_in_groups(pattern, groups, on_mismatch="ignore") if pattern else []
    except CallboardError:  # the run reports a malformed pattern
        return []
