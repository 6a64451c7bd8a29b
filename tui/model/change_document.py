"""A run's changes as lines of text, for the screen and for `callboard changes`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from ...plugins.callback.printer import Part
from ..plurals import counted
from .changes import OTHER, UNCHECKED, FoldedChange

# The roles are those of the plain output.
_ROW_ROLES = {"+": "diff_add", "-": "diff_remove", "@": "diff_lines"}
TITLES = {"path": "Paths", "package": "Packages", "service": "Services", "user": "Users", "group": "Groups"}
TITLES |= {OTHER: "Other changes", UNCHECKED: "Cannot be known in a dry run"}


def headline(changes: Sequence[FoldedChange], *, dry_run: bool) -> str:
    known = [change for change in changes if change.kind != UNCHECKED]
    counts = []
    for kind, of_kind in groupby(known, lambda change: change.kind):
        noun = "other thing" if kind == OTHER else kind
        counts.append(counted(len({change.subject or change.task for change in of_kind}), noun))
    hosts = counted(len({host for change in known for host in change.hosts}), "host")
    text = f"{'Would change' if dry_run else 'Changed'} {f'{_listed(counts)} on {hosts}' if known else 'nothing'}."
    if unchecked := {change.task for change in changes if change.kind == UNCHECKED}:
        text += f" The effect of {counted(len(unchecked), 'task')} cannot be known."
    return text


def matching(changes: Sequence[FoldedChange], text: str) -> list[FoldedChange]:
    """Those that have the text anywhere. If only some of their hosts' names do, the others are left out."""
    text = text.lower()
    found = []
    for change in changes:
        if any(text in part.lower() for part in (change.subject, change.task, *change.rows)):
            found.append(change)
        elif hosts := [host for host in change.hosts if text in host.lower()]:
            found.append(replace(change, hosts=hosts))
    return found


def by_subject(changes: Sequence[FoldedChange], most_names: int | None) -> Iterator[list[Part]]:
    for kind, of_kind in groupby(changes, lambda change: change.kind):
        yield from ([], [(TITLES[kind], "included")])
        for _, same in groupby(of_kind, lambda change: change.subject or change.task):
            for number, change in enumerate(same):
                if not number:
                    yield _subject(change)
                task = [(f"{change.task}  ", "")] if change.subject else []
                yield [("    ", ""), *task, *_hosts(change.hosts, most_names)]
                yield from _body(change)


def by_host(changes: Sequence[FoldedChange], most_names: int | None) -> Iterator[list[Part]]:
    """Hosts with the same changes stand together."""
    of_host: dict[str, list[FoldedChange]] = {}
    for change in changes:
        for host in change.hosts:
            of_host.setdefault(host, []).append(change)
    alike: dict[tuple[FoldedChange, ...], list[str]] = {}
    for host in sorted(of_host):
        alike.setdefault(tuple(of_host[host]), []).append(host)
    for theirs, hosts in alike.items():
        yield from ([], [(text, "included") for text, _ in _hosts(hosts, most_names)])
        for change in theirs:
            yield [*_subject(change), (f"  {change.task}" if change.subject else "", "skip")]
            yield from _body(change)


def _subject(change: FoldedChange) -> list[Part]:
    sign, role = ("?", "warn") if change.kind == UNCHECKED else ("~", "changed")
    return [(f"  {sign} {change.subject or change.task}", role)]


def _hosts(hosts: Sequence[str], most_names: int | None) -> list[Part]:
    names = sorted(hosts)[:most_names]
    more = f" and {len(hosts) - len(names):,} more" if len(names) < len(hosts) else ""
    return [(f"{counted(len(hosts), 'host')}: {', '.join(names)}{more}", "skip")]


def _body(change: FoldedChange) -> Iterator[list[Part]]:
    if change.note:
        yield [(f"      {change.note}", "skip")]
    for row in change.rows:
        yield [("      " + row.replace("\r", "␍").expandtabs(4), _ROW_ROLES.get(row[:1], ""))]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
