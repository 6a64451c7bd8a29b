"""Whole files to and from the controller: slurp, fetch, and the sources that real modules are handed."""

from __future__ import annotations

import os
import pwd
import shutil

from . import writing
from .task import Failure, Result, Task

SLURP_LIMIT = 32 << 20


def slurp(task: Task) -> Result:
    import base64

    path = task.path("src")
    try:
        with open(path, "rb") as file:
            data = file.read(SLURP_LIMIT + 1)
    except FileNotFoundError as error:
        raise Failure(f"File not found: {path}") from error
    except PermissionError as error:
        raise Failure(f"File is not readable: {path}") from error
    except IsADirectoryError as error:
        raise Failure(f"Source is a directory and must be a file: {path}") from error
    except OSError as error:
        raise Failure(f"Unable to slurp file {path}: {error.strerror}") from error
    if len(data) > SLURP_LIMIT:
        raise Failure(f"{path} is larger than slurp's limit of {SLURP_LIMIT >> 20} MiB. Use fetch, which has none.")
    return {"changed": False, "content": base64.b64encode(data).decode(), "source": path, "encoding": "base64"}


def send(task: Task) -> Result:
    """Stream a file, unless the controller has it already."""
    import hashlib

    path = task.path("src")
    if os.path.isdir(path):
        return {"problem": "directory"}
    try:
        if task.args["known"] and writing.digest(writing.read_chunks(path)) == task.args["known"]:
            return {"checksum": task.args["known"], "source": path}
        state = hashlib.sha1()
        for chunk in writing.read_chunks(path):
            state.update(chunk)
            task.call.send(chunk)
    except (FileNotFoundError, NotADirectoryError):
        return {"problem": "missing", "source": path}
    except PermissionError:
        return {"problem": "unreadable", "source": path}
    return {"checksum": state.hexdigest(), "source": path}


def locate(task: Task) -> Result:
    """Expand paths, and say what is there."""
    paths = [task.expand(path) for path in task.args["paths"]]
    return {"found": [{"name": path, "exists": os.path.exists(path), "isdir": os.path.isdir(path)} for path in paths]}


def home(task: Task) -> Result:
    """The account's home, whatever HOME says."""
    try:
        return {"home": pwd.getpwuid(os.getuid()).pw_dir}
    except KeyError:  # a container may run as a number that has no account
        return {"home": os.path.expanduser("~")}


def stage(task: Task) -> Result:
    directory = task.scratch_directory()
    path = os.path.join(directory, os.path.basename(task.args["name"]))
    try:
        with open(path, "wb") as file:
            file.writelines(task.call.upload() if task.args["streamed"] else [task.payload])
    except BaseException:
        shutil.rmtree(directory, ignore_errors=True)
        raise
    return {"staged": path}


def discard(task: Task) -> Result:
    shutil.rmtree(os.path.dirname(task.args["staged"]), ignore_errors=True)
    return {}
