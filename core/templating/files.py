"""Reading a template file, and what it is given besides the variables."""

from __future__ import annotations

import os
import pwd
import time
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from ..loader import DataLoader
from ..source import SourceStr, trusted


def read_template(loader: DataLoader, path: str, *, decrypt: bool = True) -> str:
    """A byte order mark, and bytes that are not UTF-8, pass through to the output."""
    return loader.read_bytes(path, decrypt=decrypt).decode("utf-8", "surrogateescape")


def with_templates_directories(directories: Iterable[str]) -> tuple[str, ...]:
    """Each directory, after its `templates`."""
    return tuple(place for directory in directories for place in (os.path.join(directory, "templates"), directory))


def file_variables(path: str, name: str, destination: str | None) -> dict[str, Any]:
    status = os.stat(path)
    return {
        "template_destpath": str(destination) if destination else None,
        "template_fullpath": os.path.abspath(path),
        "template_host": os.uname().nodename,
        "template_mtime": datetime.fromtimestamp(status.st_mtime),
        "template_path": str(name),
        "template_run_date": datetime.now(),
        "template_uid": _user_name(status.st_uid),
    }


def managed_notice(setting: str, described: dict[str, Any]) -> SourceStr:
    """The `ansible_managed` setting, filled in from a file's `file_variables`."""
    # The file's name may hold anything, so it enters the template as a variable, not as text.
    notice = setting.format(host=described["template_host"], uid=described["template_uid"], file="{{ template_path }}")
    return trusted(time.strftime(notice, time.localtime(described["template_mtime"].timestamp())))


def _user_name(uid: int) -> str | int:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return uid
