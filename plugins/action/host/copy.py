"""copy."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from ....core.plugin_api.action import Result, TaskContext
from ...options.common import LENIENT_OFF, LENIENT_ON, RAW
from ...options.conversions import LENIENT_BOOL
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options, without
from .sources import Source, find_source
from .trees import copy_tree
from .upload import CONTENT_INTO_DIRECTORY, upload_file


def _has_one_source(options: Mapping[str, Any]) -> str | None:
    match bool(options.get("src")), options.get("content") is not None:
        case True, True:
            return "src and content are mutually exclusive"
        case False, False:
            return "src (or content) is required"
    return None


def _has_usable_dest(options: Mapping[str, Any]) -> str | None:
    """Content has no name of its own, so `dest` must give it one."""
    dest = options.get("dest")
    if not dest:
        return "dest is required"
    is_nameless = str(dest).endswith("/") and not options.get("src")
    return CONTENT_INTO_DIRECTORY if is_nameless else None


class Copy(CheckedAction):
    rehearsable = True
    spec = Spec(
        {
            "src": RAW,
            "content": RAW,
            "remote_src": LENIENT_OFF,
            "decrypt": LENIENT_ON,
            "follow": Parameter(LENIENT_BOOL),
            "local_follow": LENIENT_ON,
        },
        requirements=[_has_one_source, _has_usable_dest],
        ignore_unknown=True,
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if options["content"] is not None:
            return upload_file(context, context.args, Source.of_bytes(_as_bytes(options["content"]), "content"))
        if options["remote_src"]:
            return context.run_module("ansible.legacy.copy", without(context.args, "decrypt"))
        path = find_source(context, "files", options["src"])
        if not os.path.isdir(path):
            source = context.replay.made or Source.of_file(context, path, decrypt=options["decrypt"])
            return upload_file(context, context.args, source)
        top = path.rstrip("/")
        if str(options["src"]).endswith("/") or not top:  # the slash means: only what is inside
            top += "/"
        return copy_tree(context, top, options)


def _as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    text = json.dumps(content, default=_as_text) if isinstance(content, dict | list | tuple) else str(content)
    return text.encode(errors="surrogateescape")


def _as_text(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
