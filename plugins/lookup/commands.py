"""Lookups that run a shell command on the controller."""

from __future__ import annotations

from typing import Any

from ...core.errors import TemplateError
from ...core.runtime.open_files import with_users_limit
from ...core.runtime.subprocesses import run_program
from ...core.templating.lookup_context import LookupContext
from .common import Options

_STDERR_SHOWN = 2000


def pipe(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [_run(str(term), context).decode("utf-8", "surrogateescape").rstrip() for term in terms]


def lines(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    outputs = [_run(str(term), context) for term in terms]
    return [line.decode("utf-8", "surrogateescape") for output in outputs for line in output.splitlines()]


def _run(command: str, context: LookupContext) -> bytes:
    argv = with_users_limit(["/bin/sh", "-c", command])
    finished = run_program(argv, cwd=context.templar.loader.basedir, own_group=True)
    if finished.returncode:
        said = finished.stderr[-_STDERR_SHOWN:].decode(errors="replace").strip()
        raise TemplateError(f"The command `{command}` returned {finished.returncode}.", hint=said)
    return finished.stdout
