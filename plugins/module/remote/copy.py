"""copy: `put` installs content from the controller, `run` a file that is on the host already."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat

from . import writing
from .attributes import Attributes, Diff, kind_of, note
from .task import Failure, Lacking, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable, Iterator

_MISMATCH = "Copied file does not match the expected checksum. Transfer failed."


def put(task: Task) -> Result:
    """Look, compare and write in one call. The content is fetched only if it is needed."""
    args, given = task.args, task.path("dest")
    name, checksum = args["name"], args["sha1"]
    path = os.path.join(given, name) if given.endswith("/") else given
    # Without `follow`, a link to a folder counts as the file that `force: false` must not replace.
    if os.path.isdir(path) and (args["force"] or args["follow"] or not os.path.islink(path)):
        if args["is_content"]:
            raise Failure("can not use content with a dir as dest", diff=[])
        path = os.path.join(path, name)
    if _exists(path, args["follow"]) and not args["force"]:
        return {"changed": False, "kept": True}
    if args["follow"] and os.path.islink(path) and os.path.exists(path):
        path = os.path.realpath(path)

    result: Result = {"changed": False, "checksum": checksum, "diff": []}
    try:
        if _holds(path, args["size"], checksum):
            result["dest"] = path
            return dict(result, **_settle(task, path))
        if task.wants_diff:
            result["diff"] = [_before(path, args["max_diff_size"])]
        if task.check:
            return {"changed": True, "diff": result["diff"]}
        if given.endswith("/"):
            _make_parents(task, path)
        content = _Verified(task.call.upload() if args["streamed"] else [task.payload], args["checksum"] or checksum)
        result.update(_install(task, path, content, Attributes.of(task)))
    except Failure as failure:
        return dict(result, **failure.result)
    return dict(result, changed=True, dest=path, md5sum=content.md5sum)


def _settle(task: Task, path: str) -> Result:
    """The content is right, so the result is that of the `file` module."""
    diff: Diff = {"before": {"path": path}, "after": {"path": path}}
    if kind_of(path) == "hard":
        note(diff, "state", "hard", "file")
    return {"changed": Attributes.of(task).apply(path, diff), "path": path, "diff": diff if task.wants_diff else []}


def run(task: Task) -> Result:
    args, source, path = task.args, task.path("src"), task.path("dest")
    if not os.path.exists(source):
        raise Failure(f"Source {source} not found")
    if not os.access(source, os.R_OK):
        raise Failure(f"Source {source} not readable")
    if not os.path.isfile(source):
        raise Lacking("Copying anything but a regular file with remote_src")
    status = os.stat(source)
    attributes = Attributes(task, stat.S_IMODE(status.st_mode) if args["mode"] == "preserve" else args["mode"])
    content = _Verified(writing.read_chunks(source), args["checksum"])
    for _ in content:
        pass

    if os.sep not in path:
        path = os.path.join(".", path)
    if path.endswith("/"):
        path = os.path.join(path, args["_original_basename"] or "")
        if task.check and not os.path.exists(os.path.dirname(path)):
            return {"changed": True, "src": source, "msg": f"dest directory {os.path.dirname(path)} would be created"}
        _make_parents(task, path)
    if os.path.isdir(path):
        path = os.path.join(path, args["_original_basename"] or os.path.basename(source))
    if os.path.exists(path):
        if args["follow"] and os.path.islink(path):
            path = os.path.realpath(path)
        if not args["force"]:
            return {"changed": False, "msg": "file already exists", "src": source, "dest": path}
    _check_folder(path)

    result: Result = {"dest": path, "src": source, "checksum": content.checksum, "md5sum": content.md5sum}
    if _holds(path, None, content.checksum):
        return dict(result, changed=attributes.apply(path))
    if task.check:
        attributes.apply(path)  # it finds an owner who does not exist
        return dict(result, changed=True)
    like = source if args["remote_src"] else None
    return dict(result, changed=True, **_install(task, path, writing.read_chunks(source), attributes, like))


def preview(task: Task) -> Result:
    """The host's half of a diff, for a copy that goes through the real module."""
    return {"diff": _before(task.path("dest"), task.args["max_diff_size"])}


class _Verified:
    """Content that is summed as it passes, and that fails at its end if it is not what was promised."""

    def __init__(self, chunks: Iterable[bytes], expected: str | None) -> None:
        self._chunks = chunks
        self._expected = expected
        self.checksum = ""
        self.md5sum: str | None = None

    def __iter__(self) -> Iterator[bytes]:
        sums = [hashlib.sha1()]
        with contextlib.suppress(ValueError):  # a FIPS host has no MD5
            sums.append(hashlib.md5())
        for chunk in self._chunks:
            for state in sums:
                state.update(chunk)
            yield chunk
        self.checksum = sums[0].hexdigest()
        self.md5sum = sums[1].hexdigest() if len(sums) > 1 else None
        if self._expected and self._expected != self.checksum:
            raise Failure(_MISMATCH, checksum=self.checksum, expected_checksum=self._expected)


def _exists(path: str, follow: bool) -> bool:
    try:
        os.stat(path, follow_symlinks=follow)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Failure(f"Failed to get information on remote file ({path}): {error.strerror}") from error
    return True


def _holds(path: str, size: int | None, checksum: str) -> bool:
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or (status.st_size and size not in (None, status.st_size)):
            return False
        return writing.digest(writing.read_chunks(path)) == checksum
    except OSError:
        return False


def _before(path: str, limit: int) -> Diff:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return {"before": ""}
    with open(path, "rb") as file:
        head = file.read(8192)
        if b"\0" in head:
            return {"dst_binary": 1}
        if 0 < limit < os.path.getsize(path):
            return {"dst_larger": limit}
        return {"before_header": path, "before": (head + file.read()).decode(errors="backslashreplace")}


def _make_parents(task: Task, path: str) -> None:
    missing = []
    folder = os.path.dirname(path)
    while folder and not os.path.exists(folder):
        missing.append(folder)
        folder = os.path.dirname(folder)
    if missing:
        try:
            os.makedirs(missing[0], exist_ok=True)
        except OSError as error:
            raise Failure(f"Could not create the directory {missing[0]}: {error.strerror}") from error
    for folder in reversed(missing):
        Attributes(task, task.args["directory_mode"]).apply(folder)


def _check_folder(path: str) -> None:
    folder = os.path.dirname(path) or "."
    try:
        os.stat(folder)
    except PermissionError as error:
        raise Failure(f"Destination directory {folder} is not accessible") from error
    except OSError as error:
        raise Failure(f"Destination directory {folder} does not exist") from error


def _install(
    task: Task, path: str, content: Iterable[bytes], attributes: Attributes, like: str | None = None
) -> Result:
    _check_folder(path)
    folder = os.path.dirname(path) or "."
    if not os.access(folder, os.W_OK) and not writing.allows_unsafe_writes(task):
        raise Failure(f"Destination {folder} not writable")
    result: Result = {}
    if task.args["backup"] and os.path.exists(path):
        result["backup_file"] = writing.back_up(path)
    with contextlib.ExitStack() as stack:
        if task.args["validate"]:
            name = ".source" + os.path.splitext(path)[1]  # some validators go by the extension
            candidate = stack.enter_context(writing.private_copy(task, content, name))
            _validate(task, candidate, attributes)
            content = writing.read_chunks(candidate)
        writing.replace(task, path, content, attributes, like=like)
    attributes.apply(path)
    return result


def _validate(task: Task, candidate: str, attributes: Attributes) -> None:
    os.chmod(candidate, 0o744)
    attributes.apply(candidate)  # visudo and sshd judge the owner and the mode too
    status, stdout, stderr = writing.validate(task, candidate)
    if status != 0:
        raise Failure("failed to validate", exit_status=status, stdout=stdout, stderr=stderr)
    if not os.access(candidate, os.R_OK):
        os.chmod(candidate, 0o400)
