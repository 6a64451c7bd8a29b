"""An agent's private directory, made on first use and removed when the agent ends."""

from __future__ import annotations

import os
import pwd
import stat


class Scratch:
    """The name is fixed at the start, so that the agent can remove a directory that one of its forks made."""

    def __init__(self, remote_tmp: str) -> None:
        name = "callboard-" + os.urandom(8).hex()
        parents = [_expand(remote_tmp), os.environ.get("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm", os.getcwd()]
        self._candidates = [os.path.join(os.path.abspath(parent), name) for parent in parents if parent]

    def path(self, *, for_programs: bool = True) -> str:
        for candidate in self._candidates:
            if _is_ours(candidate):
                return candidate
        reasons = []
        candidates = self._candidates
        if for_programs:  # a noexec mount is then the last resort
            candidates = sorted(candidates, key=_forbids_programs)
        for candidate in candidates:
            try:
                if candidate == self._candidates[0]:
                    os.makedirs(os.path.dirname(candidate), 0o700, exist_ok=True)
                os.mkdir(candidate, 0o700)
            except OSError as error:
                reasons.append(f"{os.path.dirname(candidate)}: {error.strerror}")
            if _is_ours(candidate):
                return candidate
        raise OSError(f"Failed to create temporary directory ({'; '.join(reasons)}). Set remote_tmp to a writable one.")

    def remove(self) -> None:
        for candidate in filter(_is_ours, self._candidates):
            import shutil  # slow to load, and most agents make no directory

            shutil.rmtree(candidate, ignore_errors=True)


def _expand(path: str) -> str:
    """`sudo -E` keeps another user's HOME, in which root must not leave directories that only root can use."""
    if path.startswith("~/"):
        try:
            if os.stat(os.path.expanduser("~")).st_uid != os.geteuid():
                return pwd.getpwuid(os.geteuid()).pw_dir + path[1:]
        except (OSError, KeyError):
            return ""
    return os.path.expanduser(os.path.expandvars(path))


def _is_ours(path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()


def _forbids_programs(path: str) -> bool:
    while not os.path.exists(path):
        path = os.path.dirname(path)
    try:
        return bool(os.statvfs(path).f_flag & getattr(os, "ST_NOEXEC", 0))
    except OSError:
        return True
