"""stat. What Ansible asks `file` and `lsattr` about is answered without a process wherever that is certain."""

from __future__ import annotations

import os
import stat
import sys

from .attributes import group_name, user_name
from .task import Failure, Result, Task

_KINDS = {
    "isdir": stat.S_ISDIR,
    "ischr": stat.S_ISCHR,
    "isblk": stat.S_ISBLK,
    "isreg": stat.S_ISREG,
    "isfifo": stat.S_ISFIFO,
    "islnk": stat.S_ISLNK,
    "issock": stat.S_ISSOCK,
}
_BITS = {
    **{
        letter + party: getattr(stat, f"S_I{letter}{party}".upper())
        for letter in "rwx"
        for party in ("usr", "grp", "oth")
    },
    "isuid": stat.S_ISUID,
    "isgid": stat.S_ISGID,
}
_FIELDS = {
    **{name: name for name in ("uid", "gid", "size", "dev", "nlink", "atime", "mtime", "ctime")},
    "inode": "ino",
    # The rest exist on some systems only.
    **{name: name for name in ("blocks", "flags", "birthtime")},
    "block_size": "blksize",
    "device_type": "rdev",
    "generation": "gen",
}
_ACCESS = {"readable": os.R_OK, "writeable": os.W_OK, "executable": os.X_OK}
_ATTRIBUTE_NAMES = {
    "A": "noatime",
    "a": "append",
    "c": "compressed",
    "C": "nocow",
    "d": "nodump",
    "D": "dirsync",
    "e": "extents",
    "E": "encrypted",
    "h": "blocksize",
    "i": "immutable",
    "I": "indexed",
    "j": "journalled",
    "N": "inline",
    "s": "zero",
    "S": "synchronous",
    "t": "notail",
    "T": "blockroot",
    "u": "undelete",
    "X": "compressedraw",
    "Z": "compresseddirty",
}
# The inode flags of ordinary files, as every version of lsattr prints them. Any other goes to lsattr itself.
_COMMON_FLAGS = {0: "", 0x80000: "e", 0x81000: "Ie"}
_GET_FLAGS, _GET_VERSION = 0x80086601, 0x80087601
_MACHINES_WITH_THESE_REQUESTS = ("x86_64", "aarch64", "riscv64")


def run(task: Task) -> Result:
    args, path = task.args, task.path("path")
    try:
        status = os.stat(path, follow_symlinks=args["follow"])
    except FileNotFoundError:
        return {"changed": False, "stat": {"exists": False}}
    except OSError as error:
        raise Failure(error.strerror or str(error)) from error

    facts: Result = {"exists": True, "path": path, "mode": f"{stat.S_IMODE(status.st_mode):04o}"}
    facts.update((name, test(status.st_mode)) for name, test in _KINDS.items())
    facts.update((name, bool(status.st_mode & bit)) for name, bit in _BITS.items())
    facts.update((name, getattr(status, "st_" + key)) for name, key in _FIELDS.items() if hasattr(status, "st_" + key))
    facts.update((name, os.access(path, right)) for name, right in _ACCESS.items())
    if facts["islnk"]:
        facts.update(lnk_source=os.path.realpath(path), lnk_target=os.readlink(path))
    names = {"pw_name": user_name(status.st_uid), "gr_name": group_name(status.st_gid)}
    facts.update((key, name) for key, name in names.items() if name)
    if args["get_checksum"] and facts["isreg"] and facts["readable"]:
        from .writing import digest, read_chunks

        facts["checksum"] = digest(read_chunks(path), args["checksum_algorithm"])
    if args["get_mime"]:
        facts["mimetype"], facts["charset"] = _mime(task, path)
    if args["get_attributes"]:
        facts["version"], flags = _inode_flags(task, path)
        facts.update(
            attr_flags=flags, attributes=[_ATTRIBUTE_NAMES[flag] for flag in flags if flag in _ATTRIBUTE_NAMES]
        )
    return {"changed": False, "stat": facts}


def _output(task: Task, *argv: str) -> str:
    try:
        finished = task.call.run(list(argv), env=task.environment, live=False)
    except OSError:
        return ""
    return "" if finished.rc else finished.stdout.decode(errors="replace")


def _as_operand(path: str) -> str:
    return "./" + path if path.startswith("-") else path


def _mime(task: Task, path: str) -> tuple[str, str]:
    program = task.which("file")
    if not program:
        return "unknown", "unknown"
    if sys.platform == "linux" and "POSIXLY_CORRECT" not in task.environment:
        if os.path.islink(path):
            return ("inode/symlink", "binary") if os.path.exists(path) else ("unknown", "unknown")
        if os.path.isdir(path):
            return "inode/directory", "binary"
    answer = _output(task, program, "--mime-type", "--mime-encoding", _as_operand(path))
    kind, found, charset = answer.rpartition(":")[2].partition("; charset=")
    return (kind.strip(), charset.strip()) if found else ("unknown", "unknown")


def _inode_flags(task: Task, path: str) -> tuple[str | None, str]:
    program = task.which("lsattr")
    if not program:
        return None, ""
    mode = os.lstat(path).st_mode
    if sys.platform == "linux" and os.uname().machine in _MACHINES_WITH_THESE_REQUESTS:
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            return None, ""
        try:
            version, flags = _ask_kernel(path)
        except OSError:
            return None, ""
        if flags in _COMMON_FLAGS:
            return str(version), _COMMON_FLAGS[flags]
    words = _output(task, program, "-vd", _as_operand(path)).split()
    return (words[0], words[1].replace("-", "")) if len(words) > 1 else (None, "")


def _ask_kernel(path: str) -> list[int]:
    import fcntl

    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        answers = [fcntl.ioctl(descriptor, request, bytes(8)) for request in (_GET_VERSION, _GET_FLAGS)]
    finally:
        os.close(descriptor)
    return [int.from_bytes(answer[:4], sys.byteorder) for answer in answers]
