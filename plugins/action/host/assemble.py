"""assemble: fragments on the controller are joined here; those on the host are left to the real module."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...options.common import LENIENT_OFF, LENIENT_ON, RAW, TEXT
from ...options.requirements import not_null
from ...options.spec import Spec
from ..base import CheckedAction, Options, failure, without
from .sources import Source, find_source
from .upload import upload_file

_OWN_OPTIONS = ("regexp", "delimiter", "ignore_hidden")


class Assemble(CheckedAction):
    spec = Spec(
        {
            "src": TEXT,
            "dest": TEXT,
            "remote_src": LENIENT_ON,
            "decrypt": LENIENT_ON,
            "regexp": RAW,
            "delimiter": RAW,
            "ignore_hidden": LENIENT_OFF,
        },
        requirements=[not_null("src", "dest")],
        ignore_unknown=True,
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if options["remote_src"]:
            return context.run_module("ansible.legacy.assemble", context.args)
        directory = find_source(context, "files", options["src"])
        if not os.path.isdir(directory):
            return failure(f"Source ({directory}) is not a directory")
        data = _join(list(_fragments(context, directory, options)), options["delimiter"])
        source = Source.of_bytes(data, os.path.basename(directory.rstrip("/")), directory)
        result = upload_file(context, without(context.args, *_OWN_OPTIONS), source)
        if isinstance(result.get("diff"), list):  # copy gives a list of diffs, and assemble just one
            diffs = result.pop("diff")
            if diffs:
                result["diff"] = diffs[-1]
        return result


def _fragments(context: TaskContext, directory: str, options: Options) -> Iterator[bytes]:
    try:
        pattern = re.compile(str(options["regexp"] or ""))
    except re.error as error:
        raise CallboardError(f"regexp is not a valid regular expression: {error}") from error
    for name in sorted(os.listdir(directory)):
        path = os.path.join(directory, name)
        is_ignored = name.startswith(".") and options["ignore_hidden"]
        if pattern.search(name) and os.path.isfile(path) and not is_ignored:
            yield context.loader.read_bytes(path, decrypt=options["decrypt"])


def _join(fragments: list[bytes], delimiter: object) -> bytes:
    """Each fragment, and the delimiter, starts on a line of its own."""
    between = b""
    if delimiter:
        try:
            between = str(delimiter).encode().decode("unicode_escape").encode("latin-1", "backslashreplace")
        except UnicodeError as error:
            raise CallboardError(f"The delimiter has a backslash escape that is not valid: {error}") from error
        between = _ended(between)
    ended = [_ended(fragment) for fragment in fragments[:-1]]
    return between.join(ended + fragments[-1:])


def _ended(text: bytes) -> bytes:
    return text if text.endswith(b"\n") else text + b"\n"
