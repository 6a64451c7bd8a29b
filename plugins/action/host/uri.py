"""uri: brings the files that a request sends to the host for the real module."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...options.common import LENIENT_OFF
from ...options.spec import Spec
from ..base import CheckedAction, Options
from .sources import Source, find_source, staged

# A dictionary, and the key under which it names a file on the controller.
_FileReference = tuple[dict[str, Any], str]


class Uri(CheckedAction):
    supports_async = True
    supports_check_mode = False
    spec = Spec({"remote_src": LENIENT_OFF}, ignore_unknown=True)

    def act(self, context: TaskContext, options: Options) -> Result:
        args = dict(context.args)
        references = [] if options["remote_src"] else _file_references(args)
        with ExitStack() as staged_files:
            for holder, key in references:
                source = Source.of_file(context, find_source(context, "files", holder[key]), decrypt=False)
                holder[key] = staged_files.enter_context(staged(context, source, source.name))
            return context.run_module("ansible.legacy.uri", args, own=True)


def _file_references(args: dict[str, Any]) -> list[_FileReference]:
    """A form is replaced by a copy, so that writing to a reference changes none of the host's variables."""
    match args:
        case {"src": name} if name:
            return [(args, "src")]
        case {"body_format": "form-multipart", "body": Mapping() as form}:
            files = {name: dict(field) for name, field in form.items() if _names_a_file(field)}
            args["body"] = {**form, **files}
            return [(field, "filename") for field in files.values()]
        case {"body_format": "form-multipart"}:
            raise CallboardError("With body_format form-multipart, body must be a dictionary of the form's fields.")
    return []


def _names_a_file(field: object) -> bool:
    return isinstance(field, Mapping) and bool(field.get("filename")) and not field.get("content")
