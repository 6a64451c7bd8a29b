"""assemble: fragments on the controller are joined here; those on the host are left to the real module."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from .arguments import failure, flag
from .sources import Source, find_source
from .upload import place_one

_OWN_OPTIONS = ("regexp", "delimiter", "ignore_hidden")


class Assemble(Action):
    def run(self, context: TaskContext) -> Result:
        args = context.args
        if args.get("src") is None or args.get("dest") is None:
            return failure("src and dest are required")
        if flag(args, "remote_src", True):
            return context.run_module("ansible.legacy.assemble", args)
        folder = find_source(context, "files", args["src"])
        if not os.path.isdir(folder):
            return failure(f"Source ({folder}) is not a directory")
        data = _join(list(_fragments(context, folder)), args.get("delimiter"))
        source = Source.of_bytes(data, os.path.basename(folder.rstrip("/")), folder)
        result = place_one(context, {key: value for key, value in args.items() if key not in _OWN_OPTIONS}, source)
        if isinstance(diffs := result.get("diff"), list):  # copy gives a list of diffs, and assemble just one
            del result["diff"]
            result.update(("diff", diff) for diff in diffs)
        return result


def _fragments(context: TaskContext, folder: str) -> Iterator[bytes]:
    args = context.args
    try:
        pattern = re.compile(str(args.get("regexp") or ""))
    except re.error as error:
        raise CallboardError(f"regexp is not a valid regular expression: {error}") from error
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        is_ignored = name.startswith(".") and flag(args, "ignore_hidden", False)
        if pattern.search(name) and os.path.isfile(path) and not is_ignored:
            yield context.loader.read_bytes(path, decrypt=flag(args, "decrypt", True))


def _join(fragments: list[bytes], delimiter: object) -> bytes:
    """Each fragment, and the delimiter, starts on a line of its own."""
    between = b""
    if delimiter:
        try:
            between = str(delimiter).encode().decode("unicode_escape").encode("latin-1", "backslashreplace")
        except UnicodeError as error:
            raise CallboardError(f"The delimiter has a backslash escape that is not valid: {error}") from error
        between = _ended(between)
    return b"".join([*(_ended(fragment) + between for fragment in fragments[:-1]), *fragments[-1:]])


def _ended(text: bytes) -> bytes:
    return text if text.endswith(b"\n") else text + b"\n"
