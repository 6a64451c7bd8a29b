"""copy: `put` installs content from the controller, `run` a file that is on the host already."""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat

from . import writing
from .attributes import Attributes, Diff, kind_of, note
from .destination import Destination
from .task import Failure, Lacking, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable, Iterator


def put(task: Task) -> Result:
    """Look, compare and write in one call. The content is fetched only if it is needed."""
    args, checksum = task.args, task.args["sha1"]
    path = _path_for_upload(task)
    if _exists(path, args["follow"]) and not args["force"]:
        return {"changed": False, "kept": True}
    destination = Destination(task, path, Attributes.of(task))

    result: Result = {"changed": False, "checksum": checksum, "diff": []}
    try:
        if destination.holds(checksum, args["size"]):
            result["dest"] = destination.path
            return dict(result, **_settle(task, destination.path))
        if task.wants_diff:
            result["diff"] = [_before(destination.path, args["max_diff_size"])]
        if task.check:
            return {"changed": True, "diff": result["diff"]}
        if task.path("dest").endswith("/"):
            destination.make_directory()
        chunks = task.call.upload() if args["streamed"] else [task.payload]
        content = _Verified(chunks, args["checksum"] or checksum)
        result.update(destination.install(content))
    except Failure as failure:
        return dict(result, **failure.result)
    return dict(result, changed=True, dest=destination.path, md5sum=content.md5sum)


def _path_for_upload(task: Task) -> str:
    args = task.args
    path: str = task.path("dest")
    if path.endswith("/"):
        path = os.path.join(path, args["name"])
    # Without `follow`, a link to a directory counts as the file that `force: false` must not replace.
    is_kept_link = os.path.islink(path) and not args["force"] and not args["follow"]
    if is_kept_link or not os.path.isdir(path):
        return path
    if args["is_content"]:
        raise Failure(f"'content' has no file name, so 'dest' must give one, but {path} is a directory.", diff=[])
    return os.path.join(path, args["name"])


def _settle(task: Task, path: str) -> Result:
    """The content is right, so the result is that of the `file` module."""
    diff: Diff = {"before": {"path": path}, "after": {"path": path}}
    if kind_of(path) == "hard":
        note(diff, "state", "hard", "file")
    return {"changed": Attributes.of(task).apply(path, diff), "path": path, "diff": diff if task.wants_diff else []}


def run(task: Task) -> Result:
    source = task.path("src")
    content = _read_source(source, task.args["checksum"])
    mode = task.args["mode"]
    if mode == "preserve":
        mode = stat.S_IMODE(os.stat(source).st_mode)
    attributes = Attributes(task, mode)
    needs_directory = _names_missing_directory(task.path("dest"))
    destination = Destination(task, _path_for_source(task, source), attributes)

    if needs_directory and task.check:
        return {"changed": True, "src": source, "msg": f"The directory {destination.directory} would be created."}
    if needs_directory:
        destination.make_directory()
    result: Result = {"changed": True, "src": source, "dest": destination.path}
    if not task.args["force"] and os.path.exists(destination.path):
        return dict(result, changed=False, msg="file already exists")
    result.update(checksum=content.checksum, md5sum=content.md5sum)
    if destination.holds(content.checksum):
        result["changed"] = attributes.apply(destination.path)
    elif task.check:
        destination.rehearse()
    else:
        like = source if task.args["remote_src"] else None
        result.update(destination.install(writing.read_chunks(source), like=like))
    return result


def _read_source(source: str, expected: str | None) -> _Verified:
    """Read it to its end, for its sums."""
    if not os.access(source, os.R_OK):
        problem = "not readable by this user" if os.path.exists(source) else "not found"
        raise Failure(f"The source {source} was {problem} on the host.")
    if not os.path.isfile(source):
        raise Lacking("Copying anything but a regular file with remote_src")
    content = _Verified(writing.read_chunks(source), expected)
    for _ in content:
        pass
    return content


def _names_missing_directory(dest: str) -> bool:
    return dest.endswith("/") and not os.path.exists(os.path.dirname(dest))


def _path_for_source(task: Task, source: str) -> str:
    path: str = task.path("dest")
    original_name = task.args["_original_basename"]
    if "/" not in path:
        path = "./" + path
    if original_name and path.endswith("/"):
        path = os.path.join(path, original_name)
    if os.path.isdir(path) or _names_missing_directory(path):
        return os.path.join(path, original_name or os.path.basename(source))
    return path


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
            message = f"The content's checksum is {self.checksum}, not {self._expected}, so it was not installed."
            raise Failure(message, checksum=self.checksum, expected_checksum=self._expected)


def _exists(path: str, follow: bool) -> bool:
    try:
        os.stat(path, follow_symlinks=follow)
    except FileNotFoundError:
        return False
    except OSError as error:
        raise Failure(f"Could not look at {path} on the host: {error.strerror}") from error
    return True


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
