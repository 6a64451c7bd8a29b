"""The plain output of `callboard exec`, in the formats of `ansible`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from ...core import events
from ...core.events import Event, HostFinished, Level, Log, Status
from ...core.plugin_loader import short_name
from ...core.settings import Settings
from .default import DefaultOutput, failure_role
from .diffs import diff_parts
from .printer import Printer
from .results import ResultFormatter

_SHOWN_AS_TEXT = ("command", "shell", "raw")
_VERDICTS = {Status.OK: "SUCCESS", Status.CHANGED: "CHANGED", Status.FAILED: "FAILED"}


class AdHocOutput:
    """A listener."""

    def __init__(self, settings: Settings, printer: Printer) -> None:
        assert settings.ad_hoc
        self._one_line = settings.ad_hoc.one_line
        self._settings = settings
        self._printer = printer
        self._notices = DefaultOutput(settings, printer)
        self._formatter = ResultFormatter(replace(settings, result_format="json") if self._one_line else settings)
        self._actions: dict[int, str] = {}
        self._errors: set[str] = set()

    def __call__(self, event: Event) -> None:
        match event:
            case events.TaskStarted():
                self._actions[event.task.id] = short_name(event.task.action)
            case events.PlayStarted(hosts=()):
                self._notices(Log(Level.WARNING, "No hosts matched, nothing to do"))
            case HostFinished() if not (event.silent and self._actions[event.task_id] == "meta"):
                self._finished(event, self._actions[event.task_id])
            case events.RunStarted() | Log():
                self._notices(event)
            case events.RunFinished():
                self._notices(replace(event, recap=None, custom_stats={}))

    def _finished(self, event: HostFinished, action: str) -> None:
        show = self._printer.show
        if event.status is Status.SKIPPED:
            show(f"{event.host} | SKIPPED", "skip")
            return
        failed = event.status in (Status.FAILED, Status.UNREACHABLE)
        role = failure_role(event) if failed else event.status
        if self._one_line:
            for line in self._lines(event, action):
                show(line, role)
            return
        if event.error and event.error not in self._errors:
            self._errors.add(event.error)
            show(f"[ERROR]: {event.error}\n", "error")
        if not failed and (parts := diff_parts(event.result.get("diff"), self._settings.diff_context)):
            self._printer.show_parts(parts)
        result = event.result
        if _is_text(event, action):
            text = "".join(str(result.get(key, "")) for key in ("stdout", "stderr", "msg"))
            show(f"{event.host} | {_VERDICTS[event.status]} | rc={result.get('rc', -1)} >>\n{text}", role)
        else:
            show(f"{_heading(event)} => {self._formatter.format(result, action, spread=True)}", role)

    def _lines(self, event: HostFinished, action: str) -> list[str]:
        result = event.result
        if event.status is Status.UNREACHABLE:
            return [f"{_heading(event)}: {result.get('msg', '')}"]
        lines = []
        if _is_text(event, action):
            line = f"{event.host} | {_VERDICTS[event.status]} | rc={result.get('rc', -1)} | "
            line += f"(stdout) {result.get('stdout', '')}"
            if result.get("stderr"):
                line += f" (stderr) {result['stderr']}"
            lines.append(line.replace("\n", "\\n").replace("\r", "\\r"))
        if not lines or event.status is Status.FAILED:
            rows = self._formatter.format(result, "", spread=True).split("\n")
            data = "".join(rows if event.always_show else (row.lstrip(" ") for row in rows))
            lines.append(f"{_heading(event)} => {data}")
        return lines


class ResultTree:
    """A listener for --tree: each host's result, in a file of the host's name."""

    def __init__(self, settings: Settings, directory: str, warn: Callable[[str], None]) -> None:
        self._directory = directory
        self._warn = warn
        self._formatter = ResultFormatter(replace(settings, result_format="json"))

    def __call__(self, event: Event) -> None:
        if isinstance(event, HostFinished) and event.status is not Status.SKIPPED:
            self._write(event.host, event.result)

    def _write(self, host: str, result: dict[str, Any]) -> None:
        path = os.path.join(self._directory, host.replace(os.sep, "_"))
        try:
            os.makedirs(self._directory, exist_ok=True)
            with open(path, "w", encoding="utf-8", errors="replace") as file:
                file.write(self._formatter.format(result, ""))
        except OSError as error:
            self._warn(f"The result of {host} cannot be written to {path}: {error.strerror}.")


def _is_text(event: HostFinished, action: str) -> bool:
    """A command's output is shown as it is, unless it ran in the background."""
    return action in _SHOWN_AS_TEXT and event.status in _VERDICTS and "ansible_job_id" not in event.result


def _heading(event: HostFinished) -> str:
    if event.status in (Status.FAILED, Status.UNREACHABLE):
        return f"{event.host} | {event.status.upper()}!"
    return f"{event.host} | {_VERDICTS[event.status]}"
