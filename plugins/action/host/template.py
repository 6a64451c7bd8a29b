"""template."""

from __future__ import annotations

import os

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...options.common import OFF, ON, RAW, TEXT
from ...options.requirements import not_null
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options, failure, without
from .sources import Source
from .upload import upload_file

_DELIMITERS = (
    "block_start_string",
    "block_end_string",
    "variable_start_string",
    "variable_end_string",
    "comment_start_string",
    "comment_end_string",
)
_NEWLINES = {"\n": "\n", "\r": "\r", "\r\n": "\r\n", r"\n": "\n", r"\r": "\r", r"\r\n": "\r\n"}


def newline(value: object) -> str:
    """As a type: a line ending, itself or written with backslashes."""
    if str(value) not in _NEWLINES:
        raise ValueError(r"it must be \n, \r or \r\n")
    return _NEWLINES[str(value)]


_JINJA_SETTINGS = {
    **dict.fromkeys(_DELIMITERS, TEXT),
    "trim_blocks": ON,
    "lstrip_blocks": OFF,
    "newline_sequence": Parameter(newline, default="\n"),
}


class Template(CheckedAction):
    rehearsable = True
    spec = Spec(
        {"src": TEXT, "dest": TEXT, "state": RAW, "output_encoding": TEXT, **_JINJA_SETTINGS},
        requirements=[not_null("src", "dest")],
        ignore_unknown=True,
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if options["state"] is not None:
            return failure("'state' cannot be specified on a template")
        source = context.replay.made or _render(context, options)
        return upload_file(context, without(context.args, "output_encoding", *_JINJA_SETTINGS), source)


def _render(context: TaskContext, options: Options) -> Source:
    overrides = {name: options[name] for name in _JINJA_SETTINGS if options[name] is not None}
    path = context.find_file("templates", options["src"])
    text = context.templar.render_file(path, name=options["src"], overrides=overrides, destination=options["dest"])
    data = _encode(text, options["output_encoding"] or "utf-8")
    return Source.of_bytes(data, os.path.basename(path), path)


def _encode(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding, errors="surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise CallboardError(f"The template's text cannot be written as {encoding}: {error}") from error
