"""Lookups that run a shell command on the controller."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from typing import Any

from ...core.current import current
from ...core.errors import LimitError, TemplateError
from ...core.plugin_api.lookup import LookupContext
from ...core.templating.values import TEXT_LIMIT
from .common import Options

_STDERR_SHOWN = 2000


def pipe(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [_run("pipe", str(term), context).decode("utf-8", "surrogateescape").rstrip() for term in terms]


def lines(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    outputs = [_run("lines", str(term), context) for term in terms]
    return [line.decode("utf-8", "surrogateescape") for output in outputs for line in output.splitlines()]


def _run(name: str, command: str, context: LookupContext) -> bytes:
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=context.templar.loader.basedir,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            process_group=0,
        )
        output = _collect(process)
        if process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - _STDERR_SHOWN))
            said = errors.read().decode(errors="replace").strip()
            raise TemplateError(f"lookup_plugin.{name}({command}) returned {process.returncode}", hint=said)
    return output


def _collect(process: subprocess.Popen[bytes]) -> bytes:
    def kill() -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    assert process.stdout is not None
    with process:
        try:
            with current.cancellation.on_cancel(kill):
                output = process.stdout.read(TEXT_LIMIT + 1)
                if len(output) > TEXT_LIMIT:
                    raise LimitError(f"A lookup's command printed more than the limit of {TEXT_LIMIT:,} bytes.")
                process.wait()
        except BaseException:
            kill()
            raise
    current.cancellation.check()
    return output
