"""Where `include_tasks` and `import_tasks` find their file.

The directory of the task's own file is not searched as such. What counts is the directories in the names of the
includes that lead to the task. tests/generators/generate_files.py compares the order with Ansible's.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from msgspec.structs import replace

from ..errors import MissingFileError
from ..loader.search import looks_like_role
from .model import Scope, Step, Task


def along_route(scope: Scope, task: Task, directory: str) -> Scope:
    return replace(scope, route=(Step(task.kind, directory), *scope.route))


def find_tasks_file(name: str, task: Task, basedir: str) -> str:
    tried: list[str] = []
    for directory, shown_as_written in _directories(task, basedir):
        path = os.path.join(directory, os.path.expanduser(name))
        if os.path.isfile(os.path.abspath(path)):
            as_written = shown_as_written and not os.path.isabs(name) and os.path.isfile(path)
            return path if as_written else os.path.abspath(path)
        tried.append(os.path.abspath(directory))
    path = os.path.normpath(os.path.join(basedir, name))
    hint = f"Looked for '{name}' in: {', '.join(dict.fromkeys(tried))}"
    raise MissingFileError(f"Could not find or access '{path}'.", task.origin, hint)


def _directories(task: Task, basedir: str) -> Iterator[tuple[str, bool]]:
    """From the first choice to the last, each with whether Ansible keeps a `..` in the path that it shows."""
    if task.scope.role is None:
        for written in _written_directories(task):
            yield from _around(basedir, written, basedir)
        yield basedir, False
        return
    role = task.scope.role.paths[0]
    part = "handlers" if task.handler else "tasks"
    nested = (os.path.join(role, part, written) for written in _written_directories(task))
    if task.kind == "include_tasks":
        for start in (role, *nested):
            yield from _around(start, part, basedir, in_role=True)
    else:
        for start in (*nested, role):
            yield from _around(start, part, basedir)


def _written_directories(task: Task) -> Iterator[str]:
    """`b`, then `a/b`, for a task in `b/two.yml`, which `a/one.yml` includes."""
    route = task.scope.route
    is_import = task.kind == "import_tasks"
    if is_import:
        route = _known_when_read(route)
    joined = ""
    for step in route:
        if os.path.isabs(joined) and not is_import:
            joined = ""
        joined = os.path.join(step.directory, joined) if joined else step.directory
        yield joined


def _known_when_read(route: tuple[Step, ...]) -> tuple[Step, ...]:
    """A role's imports are read with the role, and know nothing of what brought it."""
    for index, step in enumerate(route):
        if step.kind == "include_tasks":
            break
        if step.kind in ("include_role", "import_role"):
            return route[:index]
    return route


def _around(start: str, subdirectory: str, basedir: str, *, in_role: bool = False) -> Iterator[tuple[str, bool]]:
    yield os.path.join(start, subdirectory), True
    for directory in _further(start, subdirectory, basedir, in_role):
        yield directory, False


def _further(start: str, subdirectory: str, basedir: str, in_role: bool) -> Iterator[str]:
    if in_role or looks_like_role(start):
        if os.path.basename(start) == "tasks":
            start = os.path.dirname(start)
            yield os.path.join(start, subdirectory)
        if subdirectory:
            yield os.path.join(start, "tasks")
    yield subdirectory  # from the working directory
    yield start
    yield os.path.join(basedir, subdirectory)
    yield basedir
