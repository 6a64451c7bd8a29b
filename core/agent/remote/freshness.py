"""Ansible starts a new shell, sudo and Python for every task. This notices when that would make a difference."""

from __future__ import annotations

import os
import pwd
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .messages import AgentConfig

_READ_BY_LIBC = (
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/etc/host.conf",
    "/etc/gai.conf",
    "/etc/localtime",
    "/usr/lib/locale",
    "/usr/lib/locale/locale-archive",
)
_READ_BY_SHELLS = (
    *("~/.bashrc", "/etc/bash.bashrc", "/etc/bashrc"),
    *("~/.zshenv", "/etc/zshenv", "/etc/zsh/zshenv"),
    *("~/.cshrc", "~/.tcshrc", "/etc/csh.cshrc"),
    "/etc/locale.conf",  # through /etc/bashrc on RHEL
)
_READ_BY_BECOME = (
    "/etc/environment",
    "/etc/default/locale",
    "/etc/security/pam_env.conf",
    "/etc/security/limits.conf",
    "/etc/security/limits.d",
    "/etc/sudoers",
    "/etc/sudoers.d",
    "/etc/doas.conf",
    "/usr/local/etc/sudoers",
    "/usr/local/etc/sudoers.d",
    "/usr/local/etc/doas.conf",
    "~/.pam_environment",
)
# The forking agent's imports last, and so does what they have found, or found missing.
_READ_BY_IMPORTS = (
    "/etc/ld.so.cache",
    "/etc/os-release",
    "/etc/selinux/config",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies/config",
)
_PROFILES = ("/etc/profile", "/etc/profile.d", "~/.profile", "~/.bash_profile")
_ACCOUNTS = ("/etc/passwd", "/etc/group")


class Freshness:
    def __init__(self, config: AgentConfig) -> None:
        self._paths = _watched_paths(config)
        self._versions = _versions(self._paths)
        self._system = os.uname()  # `platform` and the resolver keep the host's name, and sudo's rules go by it
        self.directory = os.getcwd()
        self._directory_inode = _inode(self.directory)
        # A login keeps its groups until the connection is reset, under Ansible too.
        self._accounts = _ACCOUNTS if config["role"] != "login" else ()
        self._account_versions = _versions(self._accounts)
        self._identity = _identity() if self._accounts else None

    def is_stale(self) -> bool:
        if _versions(self._paths) != self._versions or _inode(self.directory) != self._directory_inode:
            return True
        if os.uname() != self._system:
            return True
        account_versions = _versions(self._accounts)
        if account_versions != self._account_versions:
            if _identity() != self._identity:
                return True
            self._account_versions = account_versions
        return False


def _watched_paths(config: AgentConfig) -> list[str]:
    paths = [sys.executable, *_places_of(config["interpreter"]), *_READ_BY_LIBC, *_READ_BY_SHELLS]
    if config["reads_profile"]:
        paths += _PROFILES
    if config["role"] != "login":
        paths += _READ_BY_BECOME
    if config["role"] == "forking":
        paths += [*_READ_BY_IMPORTS, *_site_paths()]
    return [os.path.expanduser(path) for path in dict.fromkeys(paths) if path]


def _places_of(program: str) -> list[str]:
    return [program] if "/" in program else [os.path.join(directory, program) for directory in os.get_exec_path()]


def _site_paths() -> list[str]:
    """What decides `sys.path`, which holds only the directories that existed when Python started."""
    directories = [path for path in sys.path if path.endswith("-packages")]
    if site := sys.modules.get("site"):
        directories += getattr(site, "getsitepackages", list)()  # an old virtualenv has no such function
        directories.append(site.USER_SITE)
    paths = [os.path.join(sys.prefix, "pyvenv.cfg")]
    for directory in filter(None, directories):
        paths.append(directory)
        try:
            names = os.listdir(directory)
        except OSError:
            continue
        paths += [os.path.join(directory, name) for name in names if name.endswith(".pth")]
    return paths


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
