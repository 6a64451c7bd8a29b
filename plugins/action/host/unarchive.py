"""unarchive: brings the archive to the host for the real module."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager, nullcontext

from ....core.plugin_api.action import Result, TaskContext
from ....core.plugin_loader import module_loader
from ...options.common import LENIENT_OFF, LENIENT_ON, RAW, TEXT
from ...options.requirements import not_null
from ...options.spec import Spec
from ..base import CheckedAction, Options, failure, without
from .sources import Source, find_source, locate, staged

_MODULE = "ansible.legacy.unarchive"


class Unarchive(CheckedAction):
    spec = Spec(
        {
            "src": TEXT,
            "dest": TEXT,
            "creates": RAW,
            "decrypt": LENIENT_ON,
            "remote_src": LENIENT_OFF,
            "copy": LENIENT_ON,  # the older, opposite way to say remote_src
        },
        exclusive=[("copy", "remote_src")],
        requirements=[not_null("src", "dest")],
        ignore_unknown=True,
    )

    def act(self, context: TaskContext, options: Options) -> Result:
        if not context.has_module(_MODULE):
            raise module_loader.missing("unarchive")
        match locate(context, options["creates"] or "", options["dest"]):
            case [{"exists": True, "name": marker}, _]:
                return {"changed": False, "skipped": True, "msg": f"skipped, since {marker} exists"}
            case [_, {"isdir": False, "name": dest}]:
                return failure(f"dest '{dest}' must be an existing dir")

        args = without(context.args, "copy", "decrypt")
        if "copy" in context.args:
            args["remote_src"] = not options["copy"]
        with _archive_on_host(context, options) as path:
            return context.run_module(_MODULE, args | {"src": path})


def _archive_on_host(context: TaskContext, options: Options) -> AbstractContextManager[str]:
    if options["remote_src"] or not options["copy"]:
        return nullcontext(options["src"])
    path = find_source(context, "files", os.path.expanduser(options["src"]))
    return staged(context, Source.of_file(context, path, decrypt=options["decrypt"]), "source")
