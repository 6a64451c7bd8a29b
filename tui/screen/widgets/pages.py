"""What the detail pane's tabs say, about one host's job or about a task on all its hosts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ....core.commands import VariableReport
from ....core.events import NO_LOG_FAILURE, HostHeld, ItemFinished
from ...model.digest import cause, diffs_of, first_line, shown_fields, summarise, without_preamble
from ...model.monitor import Monitor
from ...model.queries import fold, short_name
from ...model.records import FAILURES, TOLERATED, JobRecord, State, Task
from ...model.requests import FetchSource, RevealRequest
from ...plurals import counted
from .formats import diff_lines, indented, note, terminal_lines, text_lines, yaml_lines
from .lines import ROLES, Line, duration, hint, one_line, plain, some_of, symbol

Page = Callable[[Monitor, JobRecord], Iterator[Line]]

REVEAL_HINT: Line = [("A secret is hidden. ", "muted italic"), ("u", "accent bold"), (" shows it.", "muted italic")]
_MOST_GROUPS = 100
_NAMED_HOSTS = 3
_MOST_ITEMS_IN_FULL = 200
_NOT_KEPT = "This result was not kept: it left the cache, and the run has no journal."
_WITHHELD = "This task read a vault value, so the journal does not have its result or its output."
_EXIT_STATUS = "non-zero return code"
_EXCERPT = re.compile(r"\s*(?:\d+ \||\^?$)")
_TEMPLATE = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})")
_KEY = re.compile(r"(\s*(?:- )?)([\w.-]+)(:(?: |$))")
_SAID_ELSEWHERE = ("msg", "stdout", "stderr", "rc", "cmd", "start", "end", "delta")


def hold_of(monitor: Monitor, job: JobRecord) -> HostHeld | None:
    held = monitor.board.hosts[job.host].held if job.state is State.WAITING else None
    if held and monitor.revealing:
        reply = monitor.ask(RevealRequest("hold", held.host, held.at))
        if reply and isinstance(reply.event, HostHeld):
            return reply.event
    return held


def _absence(monitor: Monitor, handle: int) -> Line:
    return note("…" if monitor.is_fetching(handle) else _NOT_KEPT)


def output_page(monitor: Monitor, job: JobRecord, *, alone: bool = True) -> Iterator[Line]:
    """The cause of a failure on top, then what the task printed, or else what it did."""
    held = hold_of(monitor, job)
    outcome = monitor.fetch(job.handle)
    ending = held or outcome
    result = ending.result if ending else {}
    failed = bool(held) or job.state in FAILURES or job.state in TOLERATED
    if ending and ending.withheld and not (outcome and outcome.no_log):
        if failed:
            yield from _cause(monitor, job, "", {})
        yield from _items(monitor, job)
        yield note(_WITHHELD)
        return
    if failed:
        yield from _cause(monitor, job, ending.error if ending else "", {} if outcome and outcome.no_log else result)
    yield from _items(monitor, job)
    printed = list(_printed(monitor, job, result, errors_first=failed))
    if not (failed and len(printed) == 1 and job.summary.endswith(plain(printed[0]))):
        yield from printed
    if outcome and outcome.no_log:
        if not failed:
            yield note("Hidden by no_log.")
    elif outcome and outcome.always_show and not job.items:
        fields = shown_fields(result)
        if failed:
            fields.pop("msg", None)
        if list(fields) == ["msg"] and job.summary:
            yield from yaml_lines(fields["msg"])
        elif fields:
            yield from yaml_lines(fields)
    elif job.has_diff:
        yield from diff_page(monitor, job)
    elif job.handle is not None and outcome is None:
        yield _absence(monitor, job.handle)
    elif not (printed or failed or job.items):
        if alone:
            yield from _in_short(job, result)
        elif result.get("msg"):
            yield from text_lines(str(result["msg"]))


def _cause(monitor: Monitor, job: JobRecord, error: str, result: Mapping[str, Any]) -> Iterator[Line]:
    state = State.FAILED if job.state is State.WAITING else job.state
    word = "held" if job.state is State.WAITING else state.name.lower()
    summary = cause(result, error) if monitor.revealing and result and not job.items else job.summary
    yield [symbol(state), (f" {word}  ", f"{ROLES[state]} bold"), (summary, "bold")]
    task = monitor.board.tasks[job.task_id].info
    place = f"{task.path}:{task.line}"
    said, _, origin = error.partition("\nOrigin: ")
    # The task's own first line says nothing new; the line of a template or of one argument does.
    if origin.startswith(f"{place}:") and "Origin: " not in origin:
        origin = "\n".join([place, *(row for row in origin.split("\n")[1:] if not _EXCERPT.match(row))])
    message = str(result.get("msg") or "")
    if said.startswith(NO_LOG_FAILURE):  # the summary has its kind, and the task's place is in the heading
        said, origin = "", origin.partition("\n")[0]
    for text in _distinct(without_preamble(message.strip()), without_preamble(said.strip())):
        first, _, rest = text.partition("\n")
        if first in (summary, _EXIT_STATUS):
            text = rest
        if text:
            yield from indented(text_lines(text))
    if origin or task.path:
        yield from indented(text_lines(f"at {monitor.board.short_path(origin or place)}", "muted"))


def _distinct(message: str, error: str) -> list[str]:
    """Both, unless one holds the other."""
    if message in error:
        return [error]
    if error in message:
        return [message]
    return [message, error]


def _items(monitor: Monitor, job: JobRecord) -> Iterator[Line]:
    for number, item in enumerate(sorted(job.items or (), key=lambda item: item.state not in FAILURES)):
        label, summary = item.label, item.summary
        revealed = monitor.fetch(item.handle) if monitor.revealing else None
        if isinstance(revealed, ItemFinished):
            label, summary = first_line(revealed.label), summarise(revealed)
        yield [symbol(item.state), (f" {label}  ", ""), ("" if summary == label else summary, "muted")]
        if item.state not in FAILURES or number >= _MOST_ITEMS_IN_FULL:
            continue
        if outcome := monitor.fetch(item.handle):
            said = str(outcome.result.get("stderr") or outcome.result.get("msg") or "").strip()
            if "\n" in said:
                yield from indented(terminal_lines(said, "muted"))
    if job.items_left_out:
        yield note(f"{counted(job.items_left_out, 'more item')} are in the journal only.")


def _printed(monitor: Monitor, job: JobRecord, result: Mapping[str, Any], *, errors_first: bool) -> Iterator[Line]:
    tail = monitor.board.tails.get(job)
    streams = [(stream, str(result[stream])) for stream in ("stdout", "stderr") if result.get(stream)]
    if tail and not ((tail.dropped or monitor.revealing) and streams):
        streams = _whole_lines(tail.pieces)
        if tail.dropped:
            yield note(f"The first {tail.dropped:,} characters are not shown.")
    if errors_first:
        streams.sort(key=lambda piece: piece[0] != "stderr")
    for stream, text in streams:
        yield from terminal_lines(text, "unreachable" if stream == "stderr" else "")


def _whole_lines(pieces: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """So that one stream never breaks a line of the other."""
    unended: dict[str, str] = {}
    whole = []
    for stream, text in pieces:
        lines, line_break, unended[stream] = (unended.get(stream, "") + text).rpartition("\n")
        if line_break:
            whole.append((stream, lines + line_break))
    return whole + [(stream, text) for stream, text in unended.items() if text]


def _in_short(job: JobRecord, result: Mapping[str, Any]) -> Iterator[Line]:
    if job.seconds is None:
        yield note(job.summary or "No output yet.")
        return
    fields = {key: value for key, value in shown_fields(result).items() if key not in _SAID_ELSEWHERE}
    took = "" if job.state is State.SKIPPED else f" in {duration(job.seconds)}"
    yield [symbol(job.state), (f" {job.state.name.lower()}", ROLES[job.state]), (took, "muted")]
    if message := result.get("msg"):
        yield from text_lines(str(message))
    if fields:
        yield from yaml_lines(fields)


def diff_page(monitor: Monitor, job: JobRecord) -> Iterator[Line]:
    if not job.has_diff:
        outcome = monitor.fetch(job.handle)
        if outcome and outcome.withheld:
            yield note(_WITHHELD)
            return
        started = monitor.board.started
        has_all = monitor.is_live or (started and started.diff)
        yield note("No diff." if has_all else "No diff. A journal has diffs only from a run with --diff.")
        return
    item_handles = [item.handle for item in job.items or ()]
    for handle in [*item_handles, job.handle][-_MOST_ITEMS_IN_FULL:]:
        if outcome := monitor.fetch(handle):
            for diff in diffs_of(outcome):
                yield from diff_lines(diff)
        elif handle is not None:
            yield _absence(monitor, handle)


def result_page(monitor: Monitor, job: JobRecord) -> Iterator[Line]:
    held = hold_of(monitor, job)
    ending = held or monitor.fetch(job.handle)
    if ending is None and not job.items:
        yield note("No result yet.") if job.handle is None else _absence(monitor, job.handle)
        return
    result = _readable(ending.result) if ending else {}
    if job.items:
        result["results"] = [_item_result(monitor, item.handle) for item in job.items[:_MOST_ITEMS_IN_FULL]]
    yield from yaml_lines(result)
    more = len(job.items or ()) + job.items_left_out - _MOST_ITEMS_IN_FULL
    if more > 0:
        yield note(f"{counted(more, 'more item')} are not shown.")


def _item_result(monitor: Monitor, handle: int) -> object:
    if outcome := monitor.fetch(handle):
        return _readable(outcome.result)
    return "…" if monitor.is_fetching(handle) else "not kept"


def _readable(result: Mapping[str, Any]) -> dict[str, Any]:
    repeats = [f"{stream}_lines" for stream in ("stdout", "stderr") if stream in result]
    return {key: value for key, value in result.items() if key not in repeats}


def folded_page(monitor: Monitor, task: Task, page: Page, *, all_hosts: bool) -> Iterator[Line]:
    groups = fold(task)
    if not groups:
        yield note("No host has started this task.")
    for number, jobs in enumerate(groups[:_MOST_GROUPS]):
        state = jobs[0].state
        hosts = list(dict.fromkeys(short_name(monitor.board, job.host) for job in jobs))
        if number:
            yield []
        heading = f" {counted(len(hosts), 'host')} {state.name.lower()}  "
        named = len(hosts) if all_hosts else _NAMED_HOSTS
        more = hint("  Enter", "names all") if len(hosts) > named else []
        yield [symbol(state), (heading, f"{ROLES[state]} bold"), (some_of(hosts, named), "muted"), *more]
        if len(jobs) > 1 and state is State.RUNNING:
            continue
        if len(jobs) > 1 and page is result_page:
            yield from indented([note(f"As on {hosts[0]}. Status, message, output and diff are the same on all.")])
        lines = output_page(monitor, jobs[0], alone=False) if page is output_page else page(monitor, jobs[0])
        yield from indented(lines)
    if len(groups) > _MOST_GROUPS:
        yield note(f"{counted(len(groups) - _MOST_GROUPS, 'more result')} differ. The hosts view has each.")


def source_page(monitor: Monitor, task: Task) -> Iterator[Line]:
    reply = monitor.ask(FetchSource(task.info))
    if reply is None or reply.error:
        yield note(reply.error if reply else "…")
        return
    yield [
        (one_line(monitor.board.short_path(task.info.path)), "bold"),
        ("" if monitor.is_live else "  as the file is now", "muted"),
    ]
    for number, text in reply.lines:
        yield [(f"{number:>4}  ", "muted"), *_highlighted(one_line(text.expandtabs(2)))]


def _highlighted(text: str) -> Line:
    role = "muted" if text.lstrip().startswith("#") else ""
    line = []
    if key := _KEY.match(text):
        line += [(key[1], "muted"), (key[2], "accent"), (key[3], "muted")]
        text = text[key.end() :]
    for index, piece in enumerate(_TEMPLATE.split(text)):
        is_template = index % 2 == 1
        line.append((piece, "changed" if is_template else role))
    return line


def variable_page(monitor: Monitor, title: str, report: VariableReport | None) -> Iterator[Line]:
    yield [(one_line(title), "accent bold")]
    if report is None:
        yield note("Working it out…")
        return
    if report.error:
        yield from indented(text_lines(report.error, "failed"))
    elif report.value is not None or not report.hidden:
        yield from indented(yaml_lines(report.value))
    if report.hidden:
        yield from indented([REVEAL_HINT])
    # A file beside both the inventory and the playbook is read twice.
    definitions = [each for n, each in enumerate(report.definitions) if each not in report.definitions[:n]]
    for number, definition in enumerate(definitions):
        origin = definition.origin
        place = one_line(monitor.board.short_path(str(origin._replace(column=0)))) if origin else ""
        verb = "overrides " if number else "set by "
        yield [(verb, "muted"), (one_line(definition.source), "bold"), (f"  {place}", "muted")]
        if number or definition.value != report.value:
            yield from indented(yaml_lines(definition.value))
