"""Reads the inventories or the playbook that some flags name. As a program, it prints what it found as JSON."""

from __future__ import annotations

import os
import sys
from typing import Literal

import msgspec
from msgspec.structs import replace

from ...core.errors import CallboardError
from ...core.events import Level
from ...core.runtime import display
from ...core.settings.load import load_settings
from ...plugins import finders
from ..cli.arguments import Arguments, parse_flags
from ..cli.presentation import Presentation
from .findings import Findings
from .outline import read_groups, read_plays
from .wary import be_wary

Subject = Literal["plays", "groups", "all groups"]  # the last runs inventory scripts and plugins


def survey(subject: Subject, arguments: Arguments) -> Findings:
    """It changes the process's plugin loaders and its sink for warnings."""
    found = Findings()
    warnings: list[str] = []
    display.sink = lambda log: warnings.append(log.text) if log.level is Level.WARNING else None
    finders.install()
    Presentation.take_from(arguments)
    try:
        settings = replace(load_settings(arguments), limit=None, flush_cache=False, fact_caching="memory")
        if subject != "all groups":
            settings = be_wary(settings, found.unread)
        if subject == "plays":
            found.plays = read_plays(settings)
        else:
            found.groups = read_groups(replace(settings, playbooks=()))
            found.problems = [warning for warning in warnings if warning.startswith("Unable to parse")]
    except CallboardError as error:
        found.problems = [f"{error.message} {error.origin or ''}".strip()]
    return found


if __name__ == "__main__":
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a plugin may print
    with answer:
        subject = msgspec.convert(sys.argv[1], Subject)
        answer.write(msgspec.json.encode(survey(subject, parse_flags(sys.argv[2:])), enc_hook=str.__str__))
