"""What a template file is given besides the variables."""

from __future__ import annotations

import datetime
import os
import pwd
import time
from typing import TYPE_CHECKING, Any

from ..source import trusted

if TYPE_CHECKING:
    from .templar import Templar


def read_template(templar: Templar, path: str) -> str:
    """A byte order mark, and bytes that are not UTF-8, pass through to the output."""
    return templar.loader.read_bytes(path).decode("utf-8", "surrogateescape")


def include_path(templar: Templar, path: str) -> tuple[str, ...]:
    directories = [*templar.variables.get("ansible_search_path", ()), templar.loader.basedir, os.path.dirname(path)]
    return tuple(place for directory in directories for place in (os.path.join(directory, "templates"), directory))


def file_variables(templar: Templar, path: str, name: str, destination: str | None) -> dict[str, Any]:
    status = os.stat(path)
    try:
        owner: str | int = pwd.getpwuid(status.st_uid).pw_name
    except KeyError:
        owner = status.st_uid
    host = os.uname().nodename
    variables = {
        "template_host": host,
        "template_path": str(name),
        "template_mtime": datetime.datetime.fromtimestamp(status.st_mtime),
        "template_uid": owner,
        "template_run_date": datetime.datetime.now(),
        "template_destpath": str(destination) if destination else None,
        "template_fullpath": os.path.abspath(path),
    }
    if "ansible_managed" not in templar.variables:
        # The file's name may hold anything, so it enters the template as a variable, not as text.
        managed = templar.settings.ansible_managed.format(host=host, uid=owner, file="{{ template_path }}")
        variables["ansible_managed"] = trusted(time.strftime(managed, time.localtime(status.st_mtime)))
    return variables
