"""Making a host's file equal to a source: the part that copy, template and assemble share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from ....core.plugin_api.action import Result, TaskContext
from ....core.runtime.current import current
from ....core.values import masking
from ...module import native
from ...module.files import COPY, file_options
from ...module.interpreter import with_discovered_interpreter
from ...options.common import LENIENT_OFF, LENIENT_ON
from ...options.spec import ParameterError, Spec
from ..base import Options, failure, without
from .sources import Source, staged, with_home

CONTENT_INTO_DIRECTORY = "can not use content with a dir as dest"

_BATCH_BYTES = 1 << 20
_BATCH_FILES = 200
_FOR_THE_CONTROLLER = ("src", "content", "decrypt", "remote_src")
_SWITCHES = Spec({"force": LENIENT_ON, "follow": LENIENT_OFF}, ignore_unknown=True)


def upload_file(context: TaskContext, args: Mapping[str, Any], source: Source) -> Result:
    if current.rehearsing:
        context.replay.made = source
    dest = with_home(context, args["dest"])
    result = uploader_for(context, {**args, "dest": dest}).upload(source)
    if result.get("kept"):
        result = {"changed": False, "dest": dest, "src": source.path or "<content>"}
    return with_discovered_interpreter(context, result)


def uploader_for(context: TaskContext, args: Mapping[str, Any]) -> AgentUploader | ModuleUploader:
    """In the results of either, `kept` means that the file exists and `force` is off."""
    args = without(args, *_FOR_THE_CONTROLLER)
    if native.is_native(context, "copy"):
        try:
            return AgentUploader(context, COPY.spec.parse(args | {"src": ""}, "copy"))
        except ParameterError:
            if not native.real_module("copy"):
                raise
    return ModuleUploader(context, args)


class AgentUploader:
    """The agent looks, compares and writes in one round trip."""

    def __init__(self, context: TaskContext, options: Options) -> None:
        self._context = context
        self._options = options

    def upload(self, source: Source) -> Result:
        request = self._request(source)
        result = native.call(self._context, "copy:put", request, last=True, source=source.path, **source.transfer())
        return self._finish(source, result)

    def upload_all(self, sources: Iterable[Source]) -> Iterator[Result]:
        """One result for each source, in order, up to the first failure. Small files share a round trip."""
        batch: list[Source] = []
        for source in sources:
            is_full = len(batch) >= _BATCH_FILES or sum(each.size for each in batch) >= _BATCH_BYTES
            if source.streamed or is_full:
                yield from self._upload_batch(batch)
                batch = []
            if source.streamed:
                yield self.upload(source)
            else:
                batch.append(source)
        yield from self._upload_batch(batch)

    def _upload_batch(self, batch: list[Source]) -> Iterator[Result]:
        if batch:
            steps = [("copy:put", self._request(source), source.data or b"") for source in batch]
            yield from map(self._finish, batch, native.call_steps(self._context, steps))

    def _request(self, source: Source) -> dict[str, Any]:
        self._context.sent.append(source.checksum)
        return _with_mode_of(source, self._options) | {
            "name": source.name,
            "sha1": source.checksum,
            "size": source.size,
            "streamed": source.streamed,
            "is_content": source.path is None,
            "max_diff_size": self._context.settings.max_diff_size,
        }

    def _finish(self, source: Source, result: Result) -> Result:
        diffs = result.get("diff")
        if isinstance(diffs, list) and diffs:
            result["diff"] = [_whole_diff(self._context, diffs[0], source, self._options["dest"])]
        if "md5sum" in result:
            result["src"] = source.path or "<content>"
        result["invocation"] = {"module_args": {**self._options, "src": source.path}}
        return result


class _HostFile(Struct, frozen=True):
    """What `stat` says of a path."""

    path: str
    exists: bool
    is_directory: bool
    checksum: str | None


class _CannotUploadError(Exception):
    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.result = failure(message) | fields


class ModuleUploader:
    """For a user's own `copy` module, options that only the real one has, or a host without an agent."""

    def __init__(self, context: TaskContext, args: dict[str, Any]) -> None:
        self._context = context
        self._args = args
        self._switches = _SWITCHES.parse(args)

    def upload_all(self, sources: Iterable[Source]) -> Iterator[Result]:
        return map(self.upload, sources)

    def upload(self, source: Source) -> Result:
        self._context.sent.append(source.checksum)
        try:
            present = self._file_for(source)
        except _CannotUploadError as error:
            return error.result
        match present:
            case _HostFile(exists=True) if not self._switches["force"]:
                return {"changed": False, "kept": True}
            case _HostFile(checksum=source.checksum):
                return self._set_attributes(source, present.path)
        return self._write(source, present.path)

    def _file_for(self, source: Source) -> _HostFile:
        """The first of these that is no directory: `dest`, and the source's name inside it."""
        dest = str(self._args["dest"])
        first = self._stat(os.path.join(dest, source.name) if dest.endswith("/") else dest)
        if not first.is_directory:
            return first
        if source.path is None:
            raise _CannotUploadError(CONTENT_INTO_DIRECTORY, diff=[])
        return self._stat(os.path.join(first.path, source.name))

    def _stat(self, path: str) -> _HostFile:
        args = {"path": path, "follow": self._switches["follow"], "get_mime": False, "get_attributes": False}
        result = self._context.run_module("ansible.legacy.stat", args)
        if result.get("failed"):
            raise _CannotUploadError(f"Failed to get information on remote file ({path}): {result.get('msg')}")
        status = result.get("stat", {})
        return _HostFile(path, bool(status.get("exists")), bool(status.get("isdir")), status.get("checksum"))

    def _set_attributes(self, source: Source, path: str) -> Result:
        args = file_options(_with_mode_of(source, self._args)) | {"path": path, "state": "file"}
        result = self._context.run_module("ansible.legacy.file", args)
        return {"dest": result.get("path", path), "diff": [], "checksum": source.checksum} | result

    def _write(self, source: Source, path: str) -> Result:
        diffs = [self._diff(source, path)] if self._context.diff else []
        if self._context.check_mode:
            return {"changed": True, "diff": diffs}
        args = {"checksum": source.checksum, "follow": False} | _with_mode_of(source, self._args)
        extension = os.path.splitext(path)[1]  # some validators go by it
        with staged(self._context, source, ".source" + extension) as staged_path:
            args |= {"src": staged_path, "_original_basename": source.name}
            result = self._context.run_module("ansible.legacy.copy", args)
        return {"diff": diffs, "checksum": source.checksum} | result

    def _diff(self, source: Source, path: str) -> dict[str, Any]:
        request = {"dest": path, "max_diff_size": self._context.settings.max_diff_size}
        before = native.call(self._context, "copy:preview", request).get("diff", {})
        return _whole_diff(self._context, before, source, str(self._args["dest"]))


def _with_mode_of(source: Source, args: dict[str, Any]) -> dict[str, Any]:
    if args.get("mode") == "preserve":
        return args | {"mode": f"0{source.mode:03o}"}
    return args


def _whole_diff(context: TaskContext, before: Mapping[str, Any], source: Source, dest: str) -> dict[str, Any]:
    """Add the source's half to the host's half of a diff."""
    if context.no_log:
        return {"before": "", "after": " [[ The task has no_log, so its diff is hidden. ]]\n"}
    limit = context.settings.max_diff_size
    if 0 < limit < source.size:
        return {**before, "src_larger": limit}
    with source.open() as file:
        data = file.read()
    if b"\0" in data:
        return {**before, "src_binary": 1}
    diff = {**before, "after_header": source.path or dest, "after": data.decode(errors="backslashreplace")}
    if source.is_from_vault():  # the operator asked to see it, but the journal must keep neither version
        for side in ("before", "after"):
            masking.add_sensitive(str(diff.get(side, "")))
    return diff
