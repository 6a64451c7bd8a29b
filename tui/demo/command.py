"""`callboard demo`: a real run of the playbook beside this file, on local hosts in a temporary directory."""

from __future__ import annotations

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from ...core.errors import CallboardError, ExitCode
from ...core.events import RunFinished
from ...core.settings import Settings
from ...plugins import finders
from ..cli.arguments import Arguments
from ..cli.play import run_playbooks
from ..cli.presentation import Presentation, can_use_terminal

VAULT_PASSWORD = "open-sesame"  # it is masked wherever it appears, so it must be no word of the output
NOTICE = f"In this demo, the password is {VAULT_PASSWORD}"
HOSTS = (*(f"web-0{number}" for number in range(1, 9)), "db-01", "db-02", "jobs-01", "jobs-02")
FAILING_HOST = "web-07"


def demo(arguments: Arguments) -> int:
    presentation = Presentation.take_from(arguments, notice=NOTICE)
    finders.install()
    try:
        directory = tempfile.mkdtemp(prefix="callboard-demo-")
    except OSError as error:
        raise CallboardError(f"The demo needs a temporary directory: {error.strerror}.") from None
    settings = prepare_demo(Path(directory), arguments, ask=can_use_terminal())
    if presentation.front_end != "screen" and not settings.vault_password_files:
        _say(NOTICE)
    end = run_playbooks(settings, presentation, clean_up=lambda: shutil.rmtree(directory, ignore_errors=True))
    if not _went_as_scripted(end):
        return end.exit_code
    if end.exit_code:
        _say(f"The demo went as planned: the failure on {FAILING_HOST} is part of the show.")
    advice = "`callboard replay` opens this run again. " if presentation.journal else ""
    if not settings.check:
        advice += "`callboard demo --check` shows a plan, and `A` applies it. "
    _say(f"{advice}For your own hosts: callboard -i INVENTORY PLAYBOOK")
    return ExitCode.OK


def prepare_demo(directory: Path, arguments: Arguments, *, ask: bool) -> Settings:
    """Lay out the playbook and its hosts. The user's own ansible.cfg has no say in the demo."""
    source = Path(__file__).with_name("playbook")
    for original in source.rglob("*.*"):  # not copytree, which would copy the modes of a read-only install
        copy = directory / original.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    for host in HOSTS:
        shutil.copytree(directory / "installed", directory / "hosts" / host)
    password_file = directory / "vault-password"
    if not ask:
        password_file.write_text(VAULT_PASSWORD)
    return Settings(
        playbooks=(str(directory / "site.yml"),),
        inventory=(str(directory / "hosts.ini"),),
        vault_password_files=() if ask else (str(password_file),),
        forks=len(HOSTS),
        diff=True,
        remote_tmp=str(directory / "tmp"),
        nocolor=bool(os.environ.get("NO_COLOR")),
        **arguments,
    )


def _went_as_scripted(end: RunFinished) -> bool:
    if end.recap is None or end.interrupted or end.exit_code not in (ExitCode.OK, ExitCode.HOST_FAILED):
        return False
    return all(host == FAILING_HOST for host, counts in end.recap.items() if counts.failed or counts.unreachable)


def _say(text: str) -> None:
    with suppress(OSError):
        os.write(2, f"{text}\n".encode())
