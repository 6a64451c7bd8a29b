"""unarchive: brings the archive to the host for the real module."""

from __future__ import annotations

import os

from ....core.plugin_api.action import Action, Result, TaskContext
from ....core.plugin_loader import module_loader
from .arguments import failure, flag
from .sources import Source, find_source, locate, staged

_MODULE = "ansible.legacy.unarchive"


class Unarchive(Action):
    def run(self, context: TaskContext) -> Result:
        args = dict(context.args)
        if "copy" in args:
            if "remote_src" in args:
                return failure("parameters are mutually exclusive: ('copy', 'remote_src')")
            args["remote_src"] = not flag(args, "copy", True)
            del args["copy"]
        if args.get("src") is None or args.get("dest") is None:
            return failure("src (or content) and dest are required")
        if not context.has_module(_MODULE):
            raise module_loader.missing("unarchive")

        destination, marker = locate(context, args["dest"], args.get("creates") or "")
        if marker["exists"]:
            return {"changed": False, "skipped": True, "msg": f"skipped, since {marker['name']} exists"}
        is_remote = flag(args, "remote_src", False)
        path = None if is_remote else find_source(context, "files", os.path.expanduser(str(args["src"])))
        if not destination["isdir"]:
            return failure(f"dest '{destination['name']}' must be an existing dir")
        decrypt = flag(args, "decrypt", True)
        args.pop("decrypt", None)
        if path is None:
            return context.run_module(_MODULE, args)
        with staged(context, Source.of_file(context, path, decrypt=decrypt), "source") as archive:
            return context.run_module(_MODULE, args | {"src": archive})
