"""template."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.values.convert import to_bool
from .arguments import failure
from .sources import Source
from .upload import place_one

_DELIMITERS = tuple(f"{what}_{end}_string" for what in ("block", "variable", "comment") for end in ("start", "end"))
_SWITCHES = {"trim_blocks": True, "lstrip_blocks": False}
_OWN_OPTIONS = frozenset({*_DELIMITERS, *_SWITCHES, "newline_sequence", "output_encoding"})
_NEWLINES = {"\n": "\n", "\r": "\r", "\r\n": "\r\n", r"\n": "\n", r"\r": "\r", r"\r\n": "\r\n"}


class Template(Action):
    def run(self, context: TaskContext) -> Result:
        args = context.args
        if args.get("state") is not None:
            return failure("'state' cannot be specified on a template")
        if args.get("src") is None or args.get("dest") is None:
            return failure("src and dest are required")
        overrides = _overrides(args)
        path = context.find_file("templates", str(args["src"]))
        text = context.templar.render_file(
            path, name=str(args["src"]), overrides=overrides, destination=str(args["dest"])
        )
        source = Source.of_bytes(_encode(text, args.get("output_encoding") or "utf-8"), os.path.basename(path), path)
        return place_one(context, {key: value for key, value in args.items() if key not in _OWN_OPTIONS}, source)


def _overrides(args: Mapping[str, Any]) -> dict[str, Any]:
    overrides: dict[str, Any] = {name: str(args[name]) for name in _DELIMITERS if args.get(name) is not None}
    for name, default in _SWITCHES.items():
        try:
            overrides[name] = to_bool(args.get(name, default))
        except ValueError as error:
            raise CallboardError(f"{name} must be true or false, not '{args[name]}'.") from error
    if (newline := _NEWLINES.get(str(args.get("newline_sequence", "\n")))) is None:
        raise CallboardError(r"newline_sequence needs to be one of: \n, \r or \r\n")
    return overrides | {"newline_sequence": newline}


def _encode(text: str, encoding: object) -> bytes:
    try:
        return text.encode(str(encoding), errors="surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise CallboardError(f"The template's text cannot be written as {encoding}: {error}") from error
