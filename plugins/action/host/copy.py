"""copy."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from ....core.plugin_api.action import Action, Result, TaskContext
from .arguments import failure, flag
from .sources import Source, find_source
from .upload import place_one


class Copy(Action):
    def run(self, context: TaskContext) -> Result:
        args = context.args
        if mistake := _mistake(args):
            return failure(mistake)
        if args.get("content") is not None:
            return place_one(context, args, Source.of_bytes(_as_bytes(args["content"]), "content"))
        if flag(args, "remote_src", False):
            module_args = {key: value for key, value in args.items() if key != "decrypt"}
            return context.run_module("ansible.legacy.copy", module_args)
        path = find_source(context, "files", args["src"])
        if os.path.isdir(path):
            from .trees import copy_tree

            return copy_tree(context, path.rstrip("/") + "/" * str(args["src"]).endswith("/") or "/")
        return place_one(context, args, Source.of_file(context, path, decrypt=flag(args, "decrypt", True)))


def _mistake(args: Mapping[str, Any]) -> str | None:
    has_content = args.get("content") is not None
    if not args.get("src") and not has_content:
        return "src (or content) is required"
    if not args.get("dest"):
        return "dest is required"
    if args.get("src") and has_content:
        return "src and content are mutually exclusive"
    if has_content and str(args["dest"]).endswith("/"):
        return "can not use content with a dir as dest"
    return None


def _as_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    text = json.dumps(content, default=_as_text) if isinstance(content, dict | list | tuple) else str(content)
    return text.encode(errors="surrogateescape")


def _as_text(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
