"""A file's owner, group and mode: setting them, and reporting them."""

from __future__ import annotations

import grp
import os
import pwd
import stat

from . import modes, selinux
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Dict

    Diff = Dict[str, Any]
else:
    Diff = dict


def note(diff: Diff | None, key: str, before: object, after: object) -> None:
    if diff is not None:
        diff.setdefault("before", {})[key] = before
        diff.setdefault("after", {})[key] = after


def kind_of(path: str) -> str:
    """What Ansible calls a path's state: absent, link, directory, hard or file."""
    try:
        return _kind(os.lstat(path))
    except OSError:
        return "absent"


def _kind(status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return "link"
    if stat.S_ISDIR(status.st_mode):
        return "directory"
    return "hard" if status.st_nlink > 1 else "file"


def describe(path: str | None) -> Result:
    """What every result that names an existing path says about it."""
    if not path or not os.path.exists(path):
        return {}
    status = os.lstat(path)
    facts: Result = {"uid": status.st_uid, "gid": status.st_gid}
    facts["owner"] = user_name(status.st_uid) or str(status.st_uid)
    facts["group"] = group_name(status.st_gid) or str(status.st_gid)
    facts.update(mode=_octal(stat.S_IMODE(status.st_mode)), state=_kind(status), size=status.st_size)
    if selinux.enabled():
        facts["secontext"] = selinux.context_of(path)
    return facts


def user_name(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None


def group_name(gid: int) -> str | None:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return None


def look_up(option: str, name: str) -> int | None:
    """The number that an `owner` or `group` option stands for."""
    try:
        return int(name)
    except ValueError:
        try:
            return pwd.getpwnam(name).pw_uid if option == "owner" else grp.getgrnam(name).gr_gid
        except KeyError:
            return None


class Attributes:
    """The owner, group and mode that a task asks for. None leaves one alone."""

    def __init__(self, task: Task, mode: int | str | None = None, *, owners: bool = True) -> None:
        self._task = task
        self._mode = mode
        self._names = {option: task.args[option] if owners else None for option in ("owner", "group")}

    @classmethod
    def of(cls, task: Task) -> Attributes:
        return cls(task, task.args["mode"])

    def apply(self, path: str, diff: Diff | None = None) -> bool:
        """Set them on the path itself, never through a link, and say whether anything differed."""
        if self._names["owner"] is None and self._names["group"] is None and self._mode is None:
            return False
        if self._task.check and not os.path.exists(path):
            return True
        # The mode comes last, since a change of owner clears the setuid bit.
        return any([self._set_id(path, "owner", diff), self._set_id(path, "group", diff), self._set_mode(path, diff)])

    def _set_id(self, path: str, option: str, diff: Diff | None) -> bool:
        name = self._names[option]
        if name is None:
            return False
        verb, noun = ("chown", "user") if option == "owner" else ("chgrp", "group")
        wanted = look_up(option, name)
        if wanted is None:
            raise Failure(f"{verb} failed: failed to look up {noun} {name}", path=path)
        status = os.lstat(path)
        present = status.st_uid if option == "owner" else status.st_gid
        if wanted == present:
            return False
        note(diff, option, present, wanted)
        if not self._task.check:
            try:
                os.lchown(path, *((wanted, -1) if option == "owner" else (-1, wanted)))
            except (OSError, OverflowError) as error:
                raise Failure(f"{verb} failed: {error}", path=path) from error
        return True

    def _set_mode(self, path: str, diff: Diff | None) -> bool:
        if self._mode is None:
            return False
        current = os.lstat(path).st_mode
        try:
            wanted = modes.resolve(self._mode, current, self._task.umask)
        except ValueError as error:
            raise Failure("mode must be in octal or symbolic form", path=path, details=str(error)) from error
        if wanted == stat.S_IMODE(current):
            return False
        note(diff, "mode", _octal(stat.S_IMODE(current)), _octal(wanted))
        if self._task.check:
            return True
        if not stat.S_ISLNK(current):
            os.chmod(path, wanted)
        elif os.chmod in os.supports_follow_symlinks:  # Linux gives links no mode of their own
            os.chmod(path, wanted, follow_symlinks=False)
        return os.lstat(path).st_mode != current


def _octal(mode: int) -> str:
    return f"0{mode:03o}"
