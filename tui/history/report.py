"""A run as one self-contained page, in HTML or Markdown. All that a host or a playbook said stays text there."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2
from markupsafe import Markup

from ...core.events import HostRecap
from ...core.values.text import clean
from ..model.board import Board
from ..model.causes import by_cause, shared_message
from ..model.change_document import TITLES, headline
from ..model.past_run import PastRun, mode_of, shown_result
from ..model.records import FAILURES, JobRecord, State
from ..plurals import counted, took

Format = Literal["html", "md"]

_CHARTED_TASKS = 12
_LONGEST_DETAIL = 4_000
_MODES = {"check": "Dry run: nothing was changed", "apply": "Real run of a reviewed plan", "real": "Real run"}
_MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>&|~#!$@:]|(?<=www)\.")


class _Failure(NamedTuple):
    task: str
    place: str
    message: str
    hosts: list[str]
    detail: str  # of the first host


class _Bar(NamedTuple):
    name: str
    seconds: float
    share: float  # of all tasks' time
    length: float  # the longest has 1
    state: str


def write_report(run: PastRun, form: Format) -> str:
    board, start = run.board, run.record.start
    changes = run.changes.folded()
    hosts = sorted(board.hosts.values(), key=lambda host: (-host.verdict, host.name))
    selection = {
        "Inventory": ", ".join(map(board.short_path, start.inventory)),
        "Limit": start.limit,
        "Tags": ", ".join(start.tags),
        "Skipped tags": ", ".join(start.skip_tags),
        "Started at task": start.start_at_task,
        "Extra variables": ", ".join(start.extra_vars),
    }
    facts = {
        "Started": time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(start.at)),
        "Took": took(max(0.0, board.last_event_at - start.at)),
        "Exit code": str(board.finished.exit_code) if board.finished else "",
        **selection,
        "Directory": start.folder,
        "Run": run.record.id,
    }
    template = _environment(form).get_template(f"report.{form}.j2")
    return template.render(
        title=" ".join(map(board.short_path, start.playbooks)),
        result=shown_result(run.record),
        mode=_MODES[mode_of(start)],
        dry_run=start.check,
        facts={name: value for name, value in facts.items() if value},
        totals=Counter(_word(host.verdict, start.check) for host in hosts),
        hosts=[(host.name, _word(host.verdict, start.check), host.recap, host.seconds) for host in hosts],
        counts=HostRecap.__struct_fields__,
        cautions=list(_cautions(board)),
        failures=list(_failures(run)),
        headline=headline(changes, dry_run=start.check),
        lacks_diffs=bool(changes) and not start.diff,
        changes=[(TITLES[kind], list(of_kind)) for kind, of_kind in groupby(changes, lambda change: change.kind)],
        bars=_bars(board),
    )


def _word(state: State, dry_run: bool) -> str:
    words = {State.PENDING: "not started", State.CHANGED: "would change" if dry_run else "changed"}
    return words.get(state, state.name.lower())


def _cautions(board: Board) -> Iterator[str]:
    end = board.finished
    if end is None:
        yield "The journal ends before its run does: the run was killed, or is still going."
        return
    if end.error or end.interrupted:
        yield end.error or "The run was stopped early."
    for handler, hosts in end.pending_handlers.items():
        yield f"The handler '{handler}' was notified and did not run on {', '.join(hosts)}."
    for task, hosts in end.declined.items():
        yield f"The change '{task}' was declined on {', '.join(hosts)}."


def _failures(run: PastRun) -> Iterator[_Failure]:
    for cause, jobs in by_cause(run.board, run.board.hosts.values()).items():
        task = run.board.tasks[jobs[0].task_id].info
        place = f"{run.board.short_path(task.path)}:{task.line}" if task.path else ""
        message = shared_message(jobs)
        detail = _detail(run, jobs[0])
        is_new = detail not in jobs[0].summary
        yield _Failure(cause.task, place, message, sorted(job.host for job in jobs), detail if is_new else "")


def _detail(run: PastRun, job: JobRecord) -> str:
    handle = next((item.handle for item in job.items or () if item.state in FAILURES), job.handle)
    outcome = None if handle is None else run.results.fetch(handle)
    if outcome is None or outcome.withheld or outcome.no_log:
        return ""
    result = outcome.result
    said = str(result.get("stderr") or result.get("stdout") or result.get("msg") or outcome.error).strip()
    return said if len(said) <= _LONGEST_DETAIL else f"… {said[-_LONGEST_DETAIL:]}"


def _bars(board: Board) -> list[_Bar]:
    tasks = sorted((task for task in board.tasks.values() if task.busy_seconds), key=lambda task: -task.busy_seconds)
    parts = [(task.info.name, task.busy_seconds, task.state.name.lower()) for task in tasks[:_CHARTED_TASKS]]
    if rest := tasks[_CHARTED_TASKS:]:
        parts.append((counted(len(rest), "other task"), sum(task.busy_seconds for task in rest), "skipped"))
    times = [seconds for _, seconds, _ in parts]
    return [_Bar(name, seconds, seconds / sum(times), seconds / max(times), state) for name, seconds, state in parts]


def _environment(form: Format) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=form == "html",
        finalize=_as_html if form == "html" else _as_markdown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": counted, "took": took, "fenced": _fenced}
    return environment


def _as_html(value: object) -> str:
    """Jinja escapes it afterwards, unless it is a macro's output."""
    return value if isinstance(value, Markup) else clean(str(value))


def _as_markdown(value: object) -> str:
    """One line that makes no tag, link, mention or emphasis."""
    if isinstance(value, Markup):
        return value
    line = " ".join(clean(str(value)).split())
    return _MARKDOWN_SIGNS.sub(lambda sign: f"&#{ord(sign[0])};" if sign[0] in "<>&@" else f"\\{sign[0]}", line)


def _fenced(rows: Iterable[str], language: str = "text") -> Markup:
    text = clean("\n".join(row.replace("\r", "␍") for row in rows))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return Markup(f"{fence}{language}\n{text}\n{fence}")
