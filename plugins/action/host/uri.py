"""uri: brings the files that a request sends to the host for the real module."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from .arguments import flag
from .sources import Source, find_source, staged


class Uri(Action):
    supports_async = True
    supports_check_mode = False

    def run(self, context: TaskContext) -> Result:
        args = dict(context.args)
        with ExitStack() as stack:

            def bring(name: object) -> str:
                source = Source.of_file(context, find_source(context, "files", name), decrypt=False)
                return stack.enter_context(staged(context, source, source.name))

            if flag(args, "remote_src", False):
                pass
            elif args.get("src"):
                args["src"] = bring(args["src"])
            elif args.get("body_format") == "form-multipart":
                body = args.get("body")
                if not isinstance(body, Mapping):
                    raise CallboardError(f"body must be mapping, cannot be type {type(body).__name__}")
                args["body"] = {
                    name: {**part, "filename": bring(part["filename"])} if _names_a_file(part) else part
                    for name, part in body.items()
                }
            return context.run_module("ansible.legacy.uri", args, own=True)


def _names_a_file(part: object) -> bool:
    return isinstance(part, Mapping) and bool(part.get("filename")) and not part.get("content")
