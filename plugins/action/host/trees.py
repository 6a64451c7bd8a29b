"""copy, when its source is a directory on the controller."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Literal

from msgspec import Struct

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...module.files import FILE, file_options
from ...options.spec import ParameterError
from ..base import Options
from .sources import Source, with_home
from .upload import uploader_for


class _Entry(Struct, frozen=True):
    kind: Literal["file", "directory", "link"]
    name: str  # its path under the destination
    source: str  # its path on the controller; for a link, what it points to


def copy_tree(context: TaskContext, top: str, options: Options) -> Result:
    """With a slash at its end, `top` gives only what is inside it."""
    try:
        entries = list(_scan(top, options["local_follow"]))
    except OSError as error:
        raise CallboardError(f"Could not read the source {error.filename}: {error.strerror}") from error
    copy = _TreeCopy(context, entries, options)
    results = []
    for result in chain(copy.files(), copy.directories_and_links()):
        if result.get("failed"):
            return result
        if not result.get("kept"):
            results.append(result)

    if copy.file_count == 1 and results:  # Ansible then reports the last step alone, even for `changed`
        return {"dest": results[-1].get("path", copy.destination)} | results[-1]
    changed = [result for result in results if result.get("changed")]
    summary: Result = {"changed": bool(changed), "dest": copy.destination, "src": top}
    if context.diff:
        summary["diff"] = list(_diffs(changed))
    return summary


def _scan(top: str, follow_links: bool) -> Iterator[_Entry]:
    """`top` is no entry itself: it is made only to hold something, and is left as it is if it exists."""

    def inside(directory: str, prefix: str, above: frozenset[str]) -> Iterator[_Entry]:
        above |= {os.path.realpath(directory)}
        for found in sorted(os.scandir(directory), key=lambda found: (os.path.isdir(found), found.name)):
            name = os.path.join(prefix, found.name)
            if found.is_symlink() and not (follow_links and _leads_on(found.path, above)):
                yield _Entry("link", name, os.readlink(found.path))
            elif found.is_dir():
                yield _Entry("directory", name, found.path)
                yield from inside(found.path, name, above)
            else:
                yield _Entry("file", name, found.path)

    if os.path.islink(top) and not follow_links:
        yield _Entry("link", os.path.basename(top), os.readlink(top))
    else:
        yield from inside(top, os.path.basename(top), frozenset())


def _leads_on(link: str, above: frozenset[str]) -> bool:
    """False for a link that leads nowhere, or back to a directory that is being read."""
    return (os.path.isfile(link) or os.path.isdir(link)) and os.path.realpath(link) not in above


class _TreeCopy:
    def __init__(self, context: TaskContext, entries: list[_Entry], options: Options) -> None:
        self._context = context
        self._options = options
        self._files = [entry for entry in entries if entry.kind == "file"]
        self._directories = [entry for entry in entries if entry.kind == "directory"]
        self._links = [entry for entry in entries if entry.kind == "link"]
        self.file_count = len(self._files)
        self.destination = os.path.join(with_home(context, context.args["dest"]), "")

    def files(self) -> Iterator[Result]:
        args = self._context.args | {"dest": self.destination, "follow": self._follows(default=False)}
        return uploader_for(self._context, args).upload_all(map(self._read, self._files))

    def directories_and_links(self) -> Iterator[Result]:
        requests = [self._request(entry) for entry in self._directories + self._links]
        try:
            steps = [(FILE.function, FILE.spec.parse(request), b"") for request in requests]
        except ParameterError:
            steps = []
        if steps and native.is_native(self._context, "file"):
            yield from native.call_steps(self._context, steps)
        else:
            for request in requests:
                yield self._context.run_module("ansible.legacy.file", request)

    def _read(self, entry: _Entry) -> Source:
        return Source.of_file(self._context, entry.source, entry.name, decrypt=self._options["decrypt"])

    def _request(self, entry: _Entry) -> dict[str, Any]:
        """The arguments of `file` that make the entry."""
        request = file_options(self._context.args) | {"path": self.destination + entry.name, "state": entry.kind}
        if entry.kind == "directory":
            return request | {"mode": self._context.args.get("directory_mode")}
        if request.get("mode") == "preserve":
            del request["mode"]
        return request | {"src": entry.source, "force": True, "follow": self._follows(default=True)}

    def _follows(self, *, default: bool) -> bool:
        """Links on the host are followed only in a tree that has no subdirectories."""
        if self._directories:
            return False
        return default if self._options["follow"] is None else bool(self._options["follow"])


def _diffs(results: Iterable[Result]) -> Iterator[Any]:
    for result in results:
        diff = result.get("diff", [])
        yield from diff if isinstance(diff, list) else [diff]
