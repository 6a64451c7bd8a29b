"""Where `include_tasks` and `import_tasks` find their file."""

from __future__ import annotations

import os

from ..errors import MissingFileError
from .model import Task


def find_tasks_file(name: str, task: Task, basedir: str) -> str:
    role = task.scope.role
    folders = list(task.scope.folders)
    if role:
        parts = ("handlers", "tasks", "") if task.handler else ("tasks", "")
        folders += [os.path.join(role.paths[0], part) for part in parts]
    folders.append(basedir)
    if role or task.scope.folders:
        folders.append(os.path.join(basedir, "tasks"))
    for folder in folders:
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(name)))
        if os.path.isfile(path):
            return path
    tried = ", ".join(dict.fromkeys(map(os.path.normpath, folders)))
    path = os.path.normpath(os.path.join(basedir, name))
    raise MissingFileError(f"Could not find or access '{path}'.", task.origin, f"Looked for '{name}' in: {tried}")
