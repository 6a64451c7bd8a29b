"""`callboard changes`, `callboard compare` and `callboard report`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from ...core.errors import CallboardError, ExitCode, suggest
from ...core.inventory.manager import match_in_groups
from ...core.journal import RunRecord, find_run, list_runs
from ...plugins.callback.printer import Part
from ..history.comparison import compare as compare_boards
from ..model.board import Board
from ..model.change_document import by_host, by_subject, headline
from ..model.past_run import mode_of, read_run, shown_result, started_at
from .arguments import Arguments
from .journals import open_console


def changes(arguments: Arguments) -> int:
    run = read_run(find_run(arguments.get("run"), os.getcwd()))
    start = run.record.start
    found = run.changes.folded(_matcher(run.board, arguments.get("limit", "")))
    lines = [_described(run.record), [(headline(found, dry_run=start.check), "")]]
    if run.record.end is None:
        lines.append([("The journal ends before its run does, so there may be more.", "warn")])
    if start.check and (unfinished := [host.name for host in run.board.hosts.values() if host.is_unfinished]):
        lines.append([(f"The dry run did not finish on {', '.join(unfinished)}.", "warn")])
    if found and not start.diff:
        lines.append([("The journal has no diffs, since the run had no --diff.", "skip")])
    return _print([*lines, *(by_host if arguments.get("by_host") else by_subject)(found, None)])


def compare(arguments: Arguments) -> int:
    paths = [find_run(name, os.getcwd()) for name in arguments.get("runs", ())] or _last_two()
    earlier, later = map(read_run, paths)
    lines = [[("From ", ""), *_described(earlier.record)], [("to   ", ""), *_described(later.record)]]
    first, second = earlier.record.start, later.record.start
    if first.check != second.check:
        lines.append([("Only one is a dry run, which skips what it cannot check.", "warn")])
    if (first.playbooks, first.tags, first.skip_tags) != (second.playbooks, second.tags, second.skip_tags):
        lines.append([("They differ in their playbooks or tags.", "warn")])
    return _print([*lines, *compare_boards(earlier.board, later.board)])


def report(arguments: Arguments) -> int:
    from ..history.report import write_report  # spares the others Jinja

    path = arguments["output"]
    run = read_run(find_run(arguments.get("run"), os.getcwd()))
    text = write_report(run, "md" if path.lower().endswith(".md") else "html")
    try:
        # Private, as the journal is: a diff may hold a secret that we do not know.
        with open(path, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
    except OSError as error:
        raise CallboardError(f"Cannot write {path}: {error.strerror}.") from None
    return _print([[(f"Wrote {path}: ", ""), *_described(run.record)]])


def _last_two() -> list[str]:
    paths = [run.path for run in list_runs() if run.start.folder == os.getcwd()]
    if len(paths) < 2:
        hint = "Name two: `callboard runs` lists those of all directories."
        raise CallboardError(f"Fewer than two runs in {os.getcwd()} have a journal.", hint=hint)
    return [paths[1], paths[0]]


def _matcher(board: Board, pattern: str) -> Callable[[str], bool]:
    """By the groups that the journal has, since the inventory may have changed."""
    if not pattern:
        return lambda host: True
    groups: dict[str, list[str]] = {"all": list(board.hosts)}
    for host in board.hosts.values():
        for group in host.groups or ("ungrouped",):
            groups.setdefault(group, []).append(host.name)
    hosts = set(match_in_groups(pattern, groups, on_mismatch="ignore")) & board.hosts.keys()
    if not hosts:
        hint = suggest(pattern, [*board.hosts, *groups])
        raise CallboardError(f"--limit '{pattern}' matches none of that run's hosts.", hint=hint)
    return hosts.__contains__


def _described(run: RunRecord) -> list[Part]:
    start = run.start
    mode = {"check": "dry run", "apply": "real run of a plan", "real": "real run"}[mode_of(start)]
    return [(f"{run.id}  {started_at(run)}  {' '.join(start.playbooks)}  ({mode}, {shown_result(run)})", "")]


def _print(lines: Iterable[list[Part]]) -> int:
    console = open_console()
    for line in lines:
        console.show_parts([(text.replace("\n", " "), role) for text, role in line])
    console.flush()
    return ExitCode.OK
