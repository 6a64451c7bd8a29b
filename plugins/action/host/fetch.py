"""fetch."""

from __future__ import annotations

import hashlib
import os
import shutil
from contextlib import suppress

from ....core.errors import CallboardError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native
from ...options.common import LENIENT_OFF, LENIENT_ON
from ...options.conversions import string
from ...options.requirements import not_null
from ...options.spec import Parameter, Spec
from ..base import CheckedAction, Options, failure
from .sources import locate

_MISSING = "the remote file does not exist, not transferring, ignored"
_DIRECTORY = "remote file is a directory, fetch cannot work on directories"


class Fetch(CheckedAction):
    spec = Spec(
        {
            "src": Parameter(string),
            "dest": Parameter(string),
            "flat": LENIENT_OFF,
            "fail_on_missing": LENIENT_ON,
            "validate_checksum": LENIENT_ON,
        },
        requirements=[not_null("src", "dest")],
        ignore_unknown=True,
    )

    def run(self, context: TaskContext) -> Result:
        if context.check_mode:
            return {"changed": False, "skipped": True, "msg": "fetch does not run in check mode."}
        return super().run(context)

    def act(self, context: TaskContext, options: Options) -> Result:
        source = _expanded(context, str(options["src"]))
        destination = _destination(context, source, options)
        if os.path.isdir(destination) and options["flat"]:
            hint = "" if options["dest"].endswith("/") else "To fetch into it, end dest with a slash."
            return failure(f"The destination '{destination}' is an existing directory.", hint)
        try:
            return _fetch(context, source, destination, options)
        except OSError as error:
            raise CallboardError(f"Could not write {destination}: {error.strerror}") from error


def _expanded(context: TaskContext, source: str) -> str:
    """The host has a say in the file's name only here, and must not use it to climb out of its own directory."""
    if not source.startswith("~") and "$" not in source:
        return source
    expanded = str(locate(context, source)[0]["name"])
    if "\0" in expanded or expanded.split("/").count("..") > source.split("/").count(".."):
        raise CallboardError(f"Detected directory traversal: the host expanded '{source}' to '{expanded}'")
    return expanded


def _destination(context: TaskContext, source: str, options: Options) -> str:
    given = os.path.expanduser(options["dest"])
    directory = os.path.abspath(os.path.join(context.loader.basedir, given))
    if not options["flat"]:
        path = os.path.normpath(f"{directory}/{context.host}/{source}")
    elif given.endswith("/"):
        path = os.path.normpath(os.path.join(directory, os.path.basename(source)))
    else:
        return directory
    if os.path.commonpath([directory, path]) != directory:
        raise CallboardError(f"Detected directory traversal: '{path}' is outside '{given}'")
    return path


def _fetch(context: TaskContext, source: str, destination: str, options: Options) -> Result:
    known = _digest(destination, "sha1") if os.path.isfile(destination) else None
    final = os.path.realpath(destination)
    # Its directory is made only once there is something to put in it.
    nearest = os.path.dirname(final)
    while not os.path.isdir(nearest):
        nearest = os.path.dirname(nearest)
    partial = os.path.join(nearest, ".callboard-" + os.urandom(8).hex())
    try:
        with open(partial, "xb") as file:
            if known:
                shutil.copymode(final, partial)
            reply = native.call(context, "transfer:send", {"src": source, "known": known}, download=file)
        if reply.get("failed"):
            return reply
        if "problem" in reply:
            return _without_file(source, reply["problem"], options)
        if known and reply.get("checksum") == known:
            sums = {"checksum": known, "md5sum": _digest(destination, "md5")}
            return {"changed": False, "file": source, "dest": destination, **sums}
        result: Result = {"dest": destination, "checksum": _digest(partial, "sha1"), "md5sum": _digest(partial, "md5")}
        result.update(remote_checksum=reply.get("checksum"), remote_md5sum=None)
        if result["checksum"] != result["remote_checksum"] and options["validate_checksum"]:
            return result | {"failed": True, "msg": "checksum mismatch", "file": source}
        os.makedirs(os.path.dirname(final), exist_ok=True)
        if os.path.exists(final) and not os.path.isfile(final):  # a device, such as /dev/null, is not replaced
            shutil.copyfile(partial, final)
        else:
            os.rename(partial, final)
        return result | {"changed": True}
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def _without_file(source: str, problem: object, options: Options) -> Result:
    message = {"missing": _MISSING, "directory": _DIRECTORY}.get(str(problem), f"File is not readable: {source}")
    if options["fail_on_missing"]:
        return {"changed": False, "failed": True, "msg": message}
    if problem == "directory":
        return {"changed": False, "msg": f"{message}, not transferring, ignored"}
    return {"changed": False, "msg": message, "file": source}


def _digest(path: str, algorithm: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()
