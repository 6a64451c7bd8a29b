"""Which files `include_vars: dir=...` reads, and in what order."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ....core.errors import CallboardError
from ....core.plugin_api.action import TaskContext
from ...options.conversions import string
from ...options.spec import Parameter
from ..base import Options


def pattern(value: object) -> re.Pattern[str]:
    """As a type: a regular expression."""
    try:
        return re.compile(string(value or ""))
    except re.error as error:
        raise ValueError(f"{value!r} is not a regular expression: {error}") from None


def endings(value: object) -> list[re.Pattern[str]]:
    """As a type: regular expressions for the end of a name, in a list or separated by spaces."""
    written = value if isinstance(value, list) else str(value or "").split()
    return [pattern(f"{ending}$") for ending in written]


def levels(value: str | int) -> int:
    """As a type: how deep to look. 0 sets no limit."""
    return int(value or 0)


def extensions(value: object) -> list[str]:
    if not isinstance(value, list):
        raise TypeError("it must be a list")
    return [str(extension) for extension in value]


PARAMETERS = {
    "dir": Parameter(string),
    "depth": Parameter(levels, default=0),
    "files_matching": Parameter(pattern, default=""),
    "ignore_files": Parameter(endings, default=""),
    "extensions": Parameter(extensions, default=["yaml", "yml", "json"]),
    "ignore_unknown_extensions": Parameter(bool, default=False),  # as in Ansible, even the text "no" turns it on
}


def chosen_files(context: TaskContext, options: Options) -> Iterator[str]:
    found = _files_under(_top(context, options["dir"]), options["depth"])
    for directory, name in sorted(found):
        is_ignored = any(ending.search(name) for ending in options["ignore_files"])
        if is_ignored or not options["files_matching"].search(name):
            continue
        # As in Ansible, a directory that was listed from the working directory is read from the playbook's.
        path = os.path.join(context.loader.basedir, directory, name)
        if os.path.splitext(name)[1].removeprefix(".") in options["extensions"]:
            yield path
        elif not options["ignore_unknown_extensions"]:
            raise CallboardError(
                f"{path} does not have a valid extension: {', '.join(options['extensions'])}",
                hint="Add its own to `extensions`, or set `ignore_unknown_extensions`.",
            )


def _top(context: TaskContext, written: str) -> str:
    if not context.role_path:
        beside = os.path.dirname(context.origin.path) if context.origin else context.loader.basedir
        places = [os.path.join(beside, written)]
    elif written.partition("/")[0] == "vars":
        places = [os.path.join(context.role_path, written), written]
    else:
        places = [os.path.join(context.role_path, "vars", written)]
    for place in places:
        if os.path.exists(place):
            return place
    raise CallboardError(f"{places[0]} directory does not exist")


def _files_under(directory: str, depth: int, above: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each file's directory and name. Links are followed, but not in a circle."""
    real_path = os.path.realpath(directory)
    if real_path in above or 0 < depth <= len(above):
        return
    try:
        names = os.listdir(directory)
    except OSError as error:
        raise CallboardError(f"Could not read the directory '{directory}': {error.strerror}.") from None
    for name in names:
        path = os.path.join(directory, name)
        if os.path.isdir(path):
            yield from _files_under(path, depth, (*above, real_path))
        elif os.path.isfile(path):
            yield directory, name
