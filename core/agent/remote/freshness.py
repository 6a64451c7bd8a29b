"""Ansible starts a new shell, sudo and Python for every task. This notices when that would make a difference."""

from __future__ import annotations

import os
import pwd
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .messages import AgentConfig

_READ_BY_LIBC = ("/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/localtime")
_READ_BY_SHELLS = ("~/.bashrc", "/etc/bash.bashrc", "~/.zshenv")
_READ_BY_BECOME = (
    "/etc/environment",
    "/etc/default/locale",
    "/etc/security/pam_env.conf",
    "/etc/security/limits.conf",
    "/etc/security/limits.d",
    "/etc/sudoers",
    "/etc/sudoers.d",
    "/etc/doas.conf",
    "~/.pam_environment",
)
_PROFILES = ("/etc/profile", "/etc/profile.d", "~/.profile", "~/.bash_profile")
_ACCOUNTS = ("/etc/passwd", "/etc/group")


class Freshness:
    def __init__(self, config: AgentConfig) -> None:
        self._paths = _watched_paths(config)
        self._versions = _versions(self._paths)
        self.directory = os.getcwd()
        self._directory_inode = _inode(self.directory)
        # A login keeps its groups until the connection is reset, under Ansible too.
        self._accounts = _ACCOUNTS if config["role"] != "login" else ()
        self._account_versions = _versions(self._accounts)
        self._identity = _identity() if self._accounts else None

    def is_stale(self) -> bool:
        if _versions(self._paths) != self._versions or _inode(self.directory) != self._directory_inode:
            return True
        account_versions = _versions(self._accounts)
        if account_versions != self._account_versions:
            if _identity() != self._identity:
                return True
            self._account_versions = account_versions
        return False


def _watched_paths(config: AgentConfig) -> list[str]:
    paths = [sys.executable, config["interpreter"], *_READ_BY_LIBC, *_READ_BY_SHELLS]
    if config["reads_profile"]:
        paths += _PROFILES
    if config["role"] != "login":
        paths += _READ_BY_BECOME
    if config["role"] == "forking":  # its imports last, and remember which libraries were missing
        paths.append("/etc/ld.so.cache")
        if user_site := getattr(sys.modules.get("site"), "USER_SITE", None):
            paths.append(user_site)
        paths += [path for path in sys.path if path.endswith("-packages")]
    return [os.path.expanduser(path) for path in dict.fromkeys(paths) if path]


def _versions(paths: list[str] | tuple[str, ...]) -> list[object]:
    versions: list[object] = []
    for path in paths:
        try:
            status = os.stat(path)
            versions.append((status.st_ino, status.st_size, status.st_mtime_ns))
        except OSError:
            versions.append(None)
    return versions


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _identity() -> object:
    try:
        user = pwd.getpwuid(os.geteuid())
        return tuple(user), sorted(os.getgrouplist(user.pw_name, user.pw_gid))
    except (KeyError, OSError):
        return None
