"""file: one function for each `state`."""

from __future__ import annotations

import os
import time

from .attributes import Attributes, Diff, describe, group_name, kind_of, look_up, note, user_name
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

_NOW = "now"
_PRESERVE = "preserve"


def run(task: Task) -> Result:
    args = task.args
    path, source, state = task.path("path"), task.path("src"), args["state"]
    if state not in ("link", "absent") and os.path.isdir(path):
        name = args["_original_basename"] or os.path.basename(source or "")
        path = os.path.join(path, name) if name else path
    if state is None:
        state = kind_of(path)
        if state == "absent":
            state = "directory" if args["recurse"] else "file"
    if args["recurse"] and state != "directory":
        raise Failure("recurse option requires state to be 'directory'", path=path)
    if source and state not in ("link", "hard"):
        raise Failure("src option requires state to be 'link' or 'hard'", path=path)
    if task.check and state != "absent":
        _warn_of_missing_owners(task)

    change = _Change(task, path, state)
    result = _STATES[state](change)
    result["changed"] = change.changed
    nothing_to_show = change.found == "absent" and (state == "absent" or (state == "touch" and task.check))
    if task.wants_diff and not nothing_to_show:
        result["diff"] = change.diff
    return result


class _Change:
    """One path on its way to a state."""

    def __init__(self, task: Task, path: str, state: str) -> None:
        self.task = task
        self.follow: bool = task.args["follow"]
        self.force: bool = task.args["force"]
        self.source: str | None = task.path("src")
        if state in ("file", "directory") and self.follow and os.path.islink(path):
            path = os.path.realpath(path)
        self.path = path
        self.found = kind_of(path)
        self.changed = False
        self.diff: Diff = {"before": {"path": path}, "after": {"path": path}}
        if self.found != state:
            note(self.diff, "state", self.found, state)
        self._attributes = Attributes.of(task)
        default = _NOW if state == "touch" else _PRESERVE
        self._times = {} if state == "absent" else {key: _wanted_time(task, key, default) for key in ("atime", "mtime")}

    def settle(self, path: str | None = None, *, in_diff: bool = True) -> None:
        """Give a path, by default the task's own, the wanted attributes and times."""
        if path is None:
            path = os.path.realpath(self.path) if self.follow and os.path.islink(self.path) else self.path
        diff = self.diff if in_diff else None
        self.changed |= self._attributes.apply(path, diff)
        self.changed |= self._set_times(path, diff)

    def _set_times(self, path: str, diff: Diff | None) -> bool:
        wanted = self._times
        if wanted["atime"] == wanted["mtime"] == _PRESERVE:
            return False
        try:
            status = os.stat(path)
            before = {"atime": status.st_atime, "mtime": status.st_mtime}
            now = time.time()
            after = {
                key: before[key] if value == _PRESERVE else now if value == _NOW else float(value)
                for key, value in wanted.items()
            }
            if after == before:
                return False
            if not self.task.check:
                # Without explicit times, write access is enough; with them, one must be the owner.
                both_now = wanted["atime"] == wanted["mtime"] == _NOW
                os.utime(path, None if both_now else (after["atime"], after["mtime"]))
        except OSError as error:
            raise Failure(f"Error while updating modification or access time: {error}", path=path) from error
        for key in after:
            if after[key] != before[key]:
                note(diff, key, before[key], after[key])
        return True


def _wanted_time(task: Task, key: str, default: str) -> str | float:
    option = "access_time" if key == "atime" else "modification_time"
    text, form = task.args[option], task.args[option + "_format"]
    if text is None or text in (_NOW, _PRESERVE):
        return text or default
    try:
        return time.mktime(time.strptime(text, form))
    except (ValueError, OverflowError) as error:
        raise Failure(f"Error while obtaining timestamp for time {text} using format {form}: {error}") from error


def _warn_of_missing_owners(task: Task) -> None:
    for option, noun in (("owner", "user"), ("group", "group")):
        name = task.args[option]
        if name and name.isdigit():
            if (user_name if option == "owner" else group_name)(int(name)) is not None:
                continue
            name = f"with {noun[0]}id {name}"
        if name and look_up(option, name) is None:
            task.warnings.append(f"failed to look up {noun} {name}. Create {noun} up to this point in real play")


def _absent(change: _Change) -> Result:
    path = change.path
    change.changed = change.found != "absent"
    if change.found == "directory" and change.task.wants_diff:
        content: dict[str, list[str]] = {"directories": [], "files": []}
        for folder, folders, files in os.walk(path):
            content["directories"] += [os.path.join(folder, name) for name in folders]
            content["files"] += [os.path.join(folder, name) for name in files]
        change.diff["before"]["path_content"] = content
    if change.changed and not change.task.check:
        if change.found == "directory":
            import shutil

            try:
                shutil.rmtree(path)
            except OSError as error:
                raise Failure(f"rmtree failed: {error}") from error
        else:
            try:
                os.unlink(path)
            except FileNotFoundError:
                pass
            except OSError as error:
                raise Failure(f"Unlinking failed: {error}", path=path) from error
    return {"path": path, "state": "absent"}


def _file(change: _Change) -> Result:
    if change.found not in ("file", "hard"):
        raise Failure(f"file ({change.path}) is {change.found}, cannot continue", path=change.path, state=change.found)
    change.settle()
    return {"path": change.path}


def _touch(change: _Change) -> Result:
    path = change.path
    if change.found != "absent":
        change.settle()
        return {"dest": path}
    change.changed = True
    if not change.task.check:
        try:
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666))
        except OSError as error:
            raise Failure(f"Error, could not touch target: {error}", path=path) from error
        try:
            change.settle()
        except Failure as failure:
            failure.result.update(describe(path))
            os.unlink(path)
            raise
    return {"dest": path}


def _directory(change: _Change) -> Result:
    path = change.path
    if change.found == "absent":
        if change.task.check:
            change.changed = True
        else:
            _make_folders(change)
    elif change.found != "directory":
        raise Failure(f"{path} already exists as a {change.found}", path=path)
    else:
        change.settle()
        if change.task.args["recurse"]:
            _settle_tree(change, path, {os.path.realpath(path)})
    return {"path": path}


def _make_folders(change: _Change) -> None:
    """Each missing parent gets the attributes too."""
    folder = "/" if change.path.startswith("/") else ""
    for name in change.path.strip("/").split("/"):
        folder = os.path.join(folder, name)
        if os.path.exists(folder):
            continue
        try:
            os.mkdir(folder)
            change.changed = True
        except OSError as error:
            if not os.path.isdir(folder):  # another host that is delegated here may have been quicker
                raise Failure(
                    f"There was an issue creating {folder} as requested: {error}", path=change.path
                ) from error
        change.settle(folder)


def _settle_tree(change: _Change, top: str, visited: set[str]) -> None:
    for folder, folders, files in os.walk(top):
        change.task.call.check_cancelled()
        for path in (os.path.join(folder, name) for name in folders + files):
            change.settle(path, in_diff=False)
            if change.follow and os.path.islink(path) and os.path.exists(path):
                target = os.path.realpath(path)
                if os.path.isdir(target) and target not in visited:
                    visited.add(target)
                    _settle_tree(change, target, visited)
                change.settle(target, in_diff=False)


def _link(change: _Change) -> Result:
    path, source, found = change.path, change.source, change.found
    if source is None and change.follow and os.path.exists(path):
        source = os.readlink(path)
    _check_link_is_allowed(change, source)
    if found == "link":
        old = os.readlink(path)
        if source is not None and old != source:
            note(change.diff, "src", old, source)
            change.changed = True
    elif source is None:
        raise Failure("src is required for creating new symlinks")
    else:
        change.changed = True

    if source is not None and change.changed and not change.task.check:
        _put_link(change, os.symlink, source)
    if change.task.check and not os.path.exists(path):
        return {"dest": path, "src": source}
    if change.follow and not os.path.exists(path):
        change.task.warnings.append(
            "Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this."
        )
    else:
        change.settle()
    return {"dest": path, "src": source}


def _check_link_is_allowed(change: _Change, source: str | None) -> None:
    path, found = change.path, change.found
    if source is not None and not change.force:
        target = os.path.join(path if found == "directory" else os.path.dirname(path), source)
        if not os.path.exists(target):
            message = f"src file does not exist, use 'force=yes' if you really want to create the link: {target}"
            raise Failure(message, path=path, src=source)
    if found in ("directory", "file", "hard") and not change.force:
        raise Failure(f"refusing to convert from {found} to symlink for {path}", path=path)
    if found == "directory" and os.listdir(path):
        raise Failure(f"the directory {path} is not empty, refusing to convert it", path=path)


def _hard(change: _Change) -> Result:
    path, source, found = change.path, change.source, change.found
    result = {"dest": path, "src": source}
    if source is None:
        if found != "hard":
            raise Failure("src is required for creating new hardlinks")
    elif not os.path.exists(source):
        raise Failure("src does not exist", **result)
    elif found != "hard" or not os.path.samefile(path, source):
        if found == "link" and os.readlink(path) != source:
            note(change.diff, "src", os.readlink(path), source)
        elif found == "link":
            change.settle()
            return result
        elif found == "hard" and not change.force:
            raise Failure("Cannot link, different hard link exists at destination", **result)
        elif found != "absent" and not change.force:
            raise Failure(f"Cannot link, {found} exists at destination", **result)
        change.changed = True
        if not change.task.check:
            _put_link(change, os.link, source)
    if not change.task.check or os.path.exists(path):
        change.settle()
    return result


def _put_link(change: _Change, make: Callable[[str, str], None], source: str) -> None:
    path = change.path
    if change.found == "absent":
        try:
            make(source, path)
        except OSError as error:
            raise Failure(f"Error while linking: {error}", path=path) from error
        return
    staged = os.path.join(os.path.dirname(path), ".callboard-" + os.urandom(8).hex())
    try:
        if change.found == "directory":
            os.rmdir(path)
        make(source, staged)
        os.rename(staged, path)
    except OSError as error:
        raise Failure(f"Error while replacing: {error}", path=path) from error
    finally:
        if os.path.lexists(staged):
            os.unlink(staged)


_STATES: dict[str, Callable[[_Change], Result]] = {
    "absent": _absent,
    "directory": _directory,
    "file": _file,
    "hard": _hard,
    "link": _link,
    "touch": _touch,
}
