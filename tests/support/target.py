"""Targets for tests that need an agent but no playbook."""

import atexit
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest

from callboard.core.agent.bundles import source_bundle
from callboard.core.errors import UnansweredError
from callboard.core.plugin_loader import registry
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.settings import Settings
from callboard.core.templating import Templar
from callboard.core.transport import ConnectionPool
from callboard.core.transport.play_context import make_play_context
from callboard.plugins import finders
from support.cli import wait_until


class Answers:
    """Credentials that give these answers in turn, and note what was asked and how it went.

    As with the real broker, an untried answer comes back and a rejected preset does not. An answer may be a function.
    """

    host = "host"

    def __init__(self, *answers):
        self.answers = list(answers)
        self.asked = []
        self.verdicts = []

    def behind(self, host):
        return nullcontext()

    def approach(self, jump_host):
        return None

    def is_question_open(self):
        return True

    def obtain(self, question, preset=None):
        self.asked.append(question)
        if preset and (preset, "rejected") not in self.verdicts:
            value = preset
        elif self.answers:
            value = self.answers.pop(0)
            value = value() if callable(value) else value
        else:
            raise UnansweredError(f"Nobody answered the {question.kind} question.")

        reported = []

        def report(verdict):
            if reported:
                return
            reported.append(verdict)
            self.verdicts.append((value, str(verdict)))
            if verdict == "untried" and value != preset:
                self.answers.insert(0, value)

        return SimpleNamespace(value=value, trial=False, report=report)


def make_pool(directory=None, settings=None):
    if not registry.finders:
        finders.install()
    registry.settings = registry.settings or Settings()
    return ConnectionPool(settings or Settings(), SimpleNamespace(basedir=str(directory or os.getcwd())))


def make_context(variables, host="web", keywords=None, settings=None):
    make_pool()
    settings = settings or Settings()
    return make_play_context(settings, host, keywords or {}, Templar(variables, None, settings), -1)


def make_target(pool, variables, *, host="web", answers=None, cancellation=None):
    return pool.target(make_context(variables, host), answers or Answers(), cancellation or Cancellation())


@cache
def _shared_pool(directory):
    pool = make_pool(directory)
    atexit.register(pool.close)
    return pool


def local_target(directory=None, *, cancellation=None, python=sys.executable, **variables):
    """A target on this machine. Its agent starts in `directory`, and is shared by all who name that directory."""
    variables = {"ansible_connection": "local", "ansible_python_interpreter": python, **variables}
    return make_target(
        _shared_pool(str(directory or os.getcwd())), variables, host="localhost", cancellation=cancellation
    )


def probe(target, function, *, isolated=False, options=None, **args):
    """Call a function of support/remote/probes.py."""
    bundle = source_bundle("test_probes", str(Path(__file__).with_name("remote")))
    return target.call(f"test_probes.probes:{function}", args, bundles=(bundle,), isolated=isolated, **options or {})


def shell(target, command, **options):
    """A shell command's output, through the agent."""
    return probe(target, "run", argv=["/bin/sh", "-c", command], **options)["stdout"].strip()


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def read_pids(path, count=1):
    """Wait until a command has written this many pids to a file."""
    wait_until(lambda: path.exists() and len(path.read_text().split()) >= count, f"pids in {path}")
    return [int(word) for word in path.read_text().split()]


@pytest.fixture
def pool(tmp_path):
    made = make_pool(tmp_path)
    yield made
    made.close()


@pytest.fixture
def background():
    with ThreadPoolExecutor(40) as executor:
        yield executor.submit
