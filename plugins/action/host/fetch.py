"""fetch."""

from __future__ import annotations

import hashlib
import os
import shutil
from contextlib import suppress

from ....core.errors import CallboardError
from ....core.plugin_api.action import Action, Result, TaskContext
from ...module import native
from .arguments import failure, flag
from .sources import locate

_MISSING = "the remote file does not exist, not transferring, ignored"
_NEEDS_SLASH = "dest is an existing directory, use a trailing slash if you want to fetch src into that directory"
_DIRECTORY = "remote file is a directory, fetch cannot work on directories"


class Fetch(Action):
    def run(self, context: TaskContext) -> Result:
        if context.check_mode:
            return {"changed": False, "skipped": True, "msg": "check mode not (yet) supported for this module"}
        args = context.args
        if args.get("src") is None or args.get("dest") is None:
            return failure("src and dest are required")
        for option, name in (("src", "source"), ("dest", "dest")):
            if not isinstance(args[option], str):
                return failure(f"Invalid type supplied for {name} option, it must be a string")
        source = _expanded(context, str(args["src"]))
        destination = _destination(context, source)
        if os.path.isdir(destination) and flag(args, "flat", False):
            if not args["dest"].endswith("/"):
                return failure(_NEEDS_SLASH)
            return failure(f"calculated dest '{destination}' is an existing directory")
        try:
            return _fetch(context, source, destination)
        except OSError as error:
            raise CallboardError(f"Could not write {destination}: {error.strerror}") from error


def _expanded(context: TaskContext, source: str) -> str:
    """The host has a say in the file's name only here, and must not use it to climb out of its own folder."""
    if not source.startswith("~") and "$" not in source:
        return source
    expanded = str(locate(context, source)[0]["name"])
    if "\0" in expanded or expanded.split("/").count("..") > source.split("/").count(".."):
        raise CallboardError(f"Detected directory traversal: the host expanded '{source}' to '{expanded}'")
    return expanded


def _destination(context: TaskContext, source: str) -> str:
    given = os.path.expanduser(context.args["dest"])
    folder = os.path.abspath(os.path.join(context.loader.basedir, given))
    if not flag(context.args, "flat", False):
        path = os.path.normpath(f"{folder}/{context.host}/{source}")
    elif given.endswith("/"):
        path = os.path.normpath(os.path.join(folder, os.path.basename(source)))
    else:
        return folder
    if os.path.commonpath([folder, path]) != folder:
        raise CallboardError(f"Detected directory traversal, expected to be contained in '{given}' but got '{path}'")
    return path


def _fetch(context: TaskContext, source: str, destination: str) -> Result:
    known = _digest(destination, "sha1") if os.path.isfile(destination) else None
    final = os.path.realpath(destination)
    # Its folder is made only once there is something to put in it.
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
            return _without_file(context, source, reply["problem"])
        if known and reply.get("checksum") == known:
            sums = {"checksum": known, "md5sum": _digest(destination, "md5")}
            return {"changed": False, "file": source, "dest": destination, **sums}
        result: Result = {"dest": destination, "checksum": _digest(partial, "sha1"), "md5sum": _digest(partial, "md5")}
        result.update(remote_checksum=reply.get("checksum"), remote_md5sum=None)
        if result["checksum"] != result["remote_checksum"] and flag(context.args, "validate_checksum", True):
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


def _without_file(context: TaskContext, source: str, problem: object) -> Result:
    message = {"missing": _MISSING, "directory": _DIRECTORY}.get(str(problem), f"File is not readable: {source}")
    if flag(context.args, "fail_on_missing", True):
        return {"changed": False, "failed": True, "msg": message}
    if problem == "directory":
        return {"changed": False, "msg": f"{message}, not transferring, ignored"}
    return {"changed": False, "msg": message, "file": source}


def _digest(path: str, algorithm: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()
