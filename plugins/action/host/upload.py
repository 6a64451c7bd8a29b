"""Making a host's file equal to a source: the part that copy and template share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ....core.plugin_api.action import Result, TaskContext
from ....core.values import masking
from ...module import native
from ...module.files import COPY
from ...module.interpreter import with_discovered_interpreter
from ...module.options import FILE_OPTIONS, NotNativeError
from .arguments import flag
from .sources import Source, staged

_BATCH_BYTES = 1 << 20
_BATCH_FILES = 200
_FOR_THE_CONTROLLER = ("src", "content", "decrypt", "remote_src")


class Placer:
    """A result that has `kept` means that the file exists and `force` is off."""

    def __init__(self, context: TaskContext, args: Mapping[str, Any]) -> None:
        self._context = context
        self._args = {key: value for key, value in args.items() if key not in _FOR_THE_CONTROLLER}
        self._parsed: dict[str, Any] | None = None
        try:
            if native.is_native("copy"):
                self._parsed = COPY.options.parse(self._args | {"src": ""})
        except NotNativeError:
            if not native.real_module("copy"):
                raise

    def place(self, source: Source) -> Result:
        if self._parsed is None:
            return self._through_modules(source)
        return self._finish(source, native.call(self._context, "copy:put", self._request(source), **source.transfer()))

    def place_all(self, sources: Iterable[Source]) -> Iterator[Result]:
        """One result for each source, in order, up to the first failure. Small files share a round trip."""
        batch: list[Source] = []
        for source in sources:
            alone = source.streamed or self._parsed is None
            if alone or len(batch) >= _BATCH_FILES or sum(each.size for each in batch) >= _BATCH_BYTES:
                yield from self._place_batch(batch)
                batch = []
            if alone:
                yield self.place(source)
            else:
                batch.append(source)
        yield from self._place_batch(batch)

    def _place_batch(self, batch: list[Source]) -> Iterator[Result]:
        if batch:
            steps = [("copy:put", self._request(source), source.data or b"") for source in batch]
            yield from map(self._finish, batch, native.call_steps(self._context, steps))

    def _request(self, source: Source) -> dict[str, Any]:
        assert self._parsed is not None
        return self._parsed | {
            "mode": _mode(self._parsed, source),
            "name": source.name,
            "sha1": source.checksum,
            "size": source.size,
            "streamed": source.streamed,
            "is_content": source.path is None,
            "max_diff_size": self._context.settings.max_diff_size,
        }

    def _finish(self, source: Source, result: Result) -> Result:
        if isinstance(diffs := result.get("diff"), list) and diffs:
            result["diff"] = [self._complete_diff(diffs[0], source)]
        if "md5sum" in result:
            result["src"] = source.path or "<content>"
        result["invocation"] = {"module_args": {**(self._parsed or {}), "src": source.path}}
        return result

    def _complete_diff(self, before: Mapping[str, Any], source: Source) -> dict[str, Any]:
        if self._context.no_log:
            return {"before": "", "after": " [[ Diff output has been hidden because 'no_log: true' was specified ]]\n"}
        limit = self._context.settings.max_diff_size
        if 0 < limit < source.size:
            return {**before, "src_larger": limit}
        with source.open() as file:
            data = file.read()
        if b"\0" in data:
            return {**before, "src_binary": 1}
        header = source.path or str(self._args["dest"])
        diff = {**before, "after_header": header, "after": data.decode(errors="backslashreplace")}
        if source.is_from_vault():  # the operator asked to see it, but the journal must keep neither version
            for side in ("before", "after"):
                masking.add_vaulted(str(diff.get(side, "")))
        return diff

    def _through_modules(self, source: Source) -> Result:
        """For a user's own `copy` module, or options that only the real one has: look, send, and call it."""
        context, args = self._context, self._args | {"mode": _mode(self._args, source)}
        path = str(args["dest"])
        path = os.path.join(path, source.name) if path.endswith("/") else path
        found = self._look_at(path)
        if found.get("isdir"):
            if source.path is None:
                return {"failed": True, "msg": "can not use content with a dir as dest", "diff": []}
            path = os.path.join(path, source.name)
            found = self._look_at(path)
        if found.get("failed"):
            return found
        if found.get("exists") and not flag(args, "force", True):
            return {"changed": False, "kept": True}

        if found.get("checksum") == source.checksum:
            attributes = {"path": path, "state": "file", **file_options(args)}
            result = {"diff": [], "checksum": source.checksum} | context.run_module("ansible.legacy.file", attributes)
            return {"dest": result.get("path", path)} | result
        result = {"changed": True, "diff": []}
        if context.diff:
            request = {"dest": path, "max_diff_size": context.settings.max_diff_size}
            result["diff"] = [
                self._complete_diff(native.call(context, "copy:preview", request).get("diff", {}), source)
            ]
        if context.check_mode:
            return result
        with staged(context, source, ".source" + os.path.splitext(path)[1]) as remote_source:
            args = {"checksum": source.checksum, **args, "src": remote_source, "_original_basename": source.name}
            if args["mode"] is None:
                del args["mode"]
            return {"diff": result["diff"], "checksum": source.checksum} | context.run_module(
                "ansible.legacy.copy", args
            )

    def _look_at(self, path: str) -> Result:
        args = {"path": path, "follow": flag(self._args, "follow", False), "get_mime": False, "get_attributes": False}
        result = self._context.run_module("ansible.legacy.stat", args)
        if result.get("failed"):
            return {"failed": True, "msg": f"Failed to get information on remote file ({path}): {result.get('msg')}"}
        return dict(result.get("stat", {}))


def file_options(args: Mapping[str, Any]) -> dict[str, Any]:
    """Those of an action's arguments that the `file` module takes too."""
    return {key: value for key, value in args.items() if key in FILE_OPTIONS or key == "attr"}


def _mode(args: Mapping[str, Any], source: Source) -> Any:
    return f"0{source.mode:03o}" if args.get("mode") == "preserve" else args.get("mode")


def place_one(context: TaskContext, args: Mapping[str, Any], source: Source) -> Result:
    result = Placer(context, args).place(source)
    if result.get("kept"):
        result = {"changed": False, "dest": str(args["dest"]), "src": source.path or "<content>"}
    return with_discovered_interpreter(context, result)
