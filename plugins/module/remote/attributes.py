"""A file's owner, group and mode: setting them, and reporting them."""

from __future__ import annotations

import contextlib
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


class Attributes:
    """The owner, group and mode that a task asks for. One that it leaves out is left alone."""

    def __init__(self, task: Task, mode: int | str | None = None, *, owners: bool = True) -> None:
        self._task = task
        self._owners: list[_Account] = []
        if owners and task.args["owner"] is not None:
            self._owners.append(_Owner(task.args["owner"]))
        if owners and task.args["group"] is not None:
            self._owners.append(_Group(task.args["group"]))
        self._settings: list[_Account | _Mode] = [*self._owners]
        if mode is not None:  # last, since a change of owner clears the setuid bit
            self._settings.append(_Mode(task, mode))

    @classmethod
    def of(cls, task: Task) -> Attributes:
        return cls(task, task.args["mode"])

    def apply(self, path: str, diff: Diff | None = None) -> bool:
        """Set them on the path itself, never through a link, and say whether anything differed."""
        if self._task.check and not os.path.exists(path):
            return bool(self._settings)
        changed = False
        for setting in self._settings:
            found, wanted = setting.compare(path)
            if found != wanted:
                note(diff, setting.option, setting.show(found), setting.show(wanted))
                changed |= self._task.check or setting.write(path, wanted)
        return changed

    def warn_of_unknown_owners(self) -> None:
        """For check mode, in which an earlier task may only have pretended to add them."""
        for account in self._owners:
            if account.name and not account.exists():
                who = f"with {account.noun[0]}id {account.name}" if account.name.isdecimal() else account.name
                warning = f"The host failed to look up {account.noun} {who}. A real run needs it by this task."
                self._task.warnings.append(warning)


class _Account:
    """A user or a group, given by name or by number."""

    option: str
    noun: str

    def __init__(self, name: str) -> None:
        self.name = name

    def exists(self) -> bool:
        number = self._number()
        return number is not None and self._name_of(number) is not None

    def compare(self, path: str) -> tuple[int, int]:
        wanted = self._number()
        if wanted is None:
            # Playbooks match on "failed to look up user".
            message = f"Cannot set the {self.option} of {path}: failed to look up {self.noun} {self.name}"
            raise Failure(message, path=path)
        return self._read(path), wanted

    def show(self, number: int) -> int:
        return number

    def write(self, path: str, number: int) -> bool:
        try:
            self._chown(path, number)
        except (OSError, OverflowError) as error:
            raise Failure(f"Cannot set the {self.option} of {path} to {self.name}: {error}", path=path) from error
        return True

    def _number(self) -> int | None:
        with contextlib.suppress(ValueError):
            return int(self.name)
        with contextlib.suppress(KeyError):
            return self._look_up()
        return None

    def _look_up(self) -> int:
        raise NotImplementedError

    def _name_of(self, number: int) -> str | None:
        raise NotImplementedError

    def _read(self, path: str) -> int:
        raise NotImplementedError

    def _chown(self, path: str, number: int) -> None:
        raise NotImplementedError


class _Owner(_Account):
    option = "owner"
    noun = "user"

    def _look_up(self) -> int:
        return pwd.getpwnam(self.name).pw_uid

    def _name_of(self, number: int) -> str | None:
        return user_name(number)

    def _read(self, path: str) -> int:
        return os.lstat(path).st_uid

    def _chown(self, path: str, number: int) -> None:
        os.lchown(path, number, -1)


class _Group(_Account):
    option = "group"
    noun = "group"

    def _look_up(self) -> int:
        return grp.getgrnam(self.name).gr_gid

    def _name_of(self, number: int) -> str | None:
        return group_name(number)

    def _read(self, path: str) -> int:
        return os.lstat(path).st_gid

    def _chown(self, path: str, number: int) -> None:
        os.lchown(path, -1, number)


class _Mode:
    option = "mode"

    def __init__(self, task: Task, mode: int | str) -> None:
        self._task = task
        self._mode = mode

    def compare(self, path: str) -> tuple[int, int]:
        found = os.lstat(path).st_mode
        try:
            return stat.S_IMODE(found), modes.resolve(self._mode, found, self._task.umask)
        except ValueError as error:
            message = f"The mode '{self._mode}' is neither octal, like '0644', nor symbolic, like u=rw,go=r."
            raise Failure(message, path=path, details=str(error)) from error

    def show(self, bits: int) -> str:
        return _octal(bits)

    def write(self, path: str, bits: int) -> bool:
        """Says whether it had an effect: some file systems have no modes, and Linux gives none to links."""
        before = os.lstat(path).st_mode
        if not stat.S_ISLNK(before):
            os.chmod(path, bits)
        elif os.chmod in os.supports_follow_symlinks:
            os.chmod(path, bits, follow_symlinks=False)
        return os.lstat(path).st_mode != before


def _octal(mode: int) -> str:
    return f"0{mode:03o}"
