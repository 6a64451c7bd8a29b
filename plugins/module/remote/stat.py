"""stat. What Ansible asks `file` and `lsattr` about is answered without a process wherever that is certain."""

from __future__ import annotations

import os
import stat
import sys

from . import inode_flags
from .attributes import group_name, user_name
from .modes import LETTERS
from .task import Failure, Result, Task
from .writing import digest, read_chunks

# By the first character of a line of `ls -l`.
_TYPES = {"-": "isreg", "d": "isdir", "l": "islnk", "p": "isfifo", "s": "issock", "b": "isblk", "c": "ischr"}
# The members of `struct stat` that are reported, where the system has them. Most just lose their "st_".
_MEMBERS = "dev ino nlink uid gid rdev size atime mtime ctime birthtime blksize blocks flags gen"
_RENAMED = {"ino": "inode", "rdev": "device_type", "blksize": "block_size", "gen": "generation"}
_PARTIES = {"u": "usr", "g": "grp", "o": "oth"}


def run(task: Task) -> Result:
    args, path = task.args, task.path("path")
    try:
        status = os.stat(path, follow_symlinks=args["follow"])
    except FileNotFoundError:
        return {"changed": False, "stat": {"exists": False}}
    except OSError as error:
        raise Failure(error.strerror or str(error)) from error

    facts = {"exists": True, "path": path, **_from_mode(status.st_mode), **_from_status(status)}
    facts["readable"] = os.access(path, os.R_OK)
    facts["writeable"] = os.access(path, os.W_OK)
    facts["executable"] = os.access(path, os.X_OK)
    if facts["islnk"]:
        facts.update(lnk_source=os.path.realpath(path), lnk_target=os.readlink(path))
    if args["get_checksum"] and facts["isreg"] and facts["readable"]:
        facts["checksum"] = digest(read_chunks(path), args["checksum_algorithm"])
    if args["get_mime"]:
        facts["mimetype"], facts["charset"] = _mime(task, path)
    if args["get_attributes"]:
        facts["version"], letters = _inode_flags(task, path)
        facts.update(attr_flags=letters, attributes=inode_flags.names_of(letters))
    return {"changed": False, "stat": facts}


def _from_mode(mode: int) -> Result:
    type_letter = stat.filemode(mode)[0]
    facts: Result = {name: letter == type_letter for letter, name in _TYPES.items()}
    facts["mode"] = f"{stat.S_IMODE(mode):04o}"
    for party, suffix in _PARTIES.items():
        for letter in "rwx":
            facts[letter + suffix] = bool(mode & LETTERS[party][letter])
    facts["isuid"] = bool(mode & stat.S_ISUID)
    facts["isgid"] = bool(mode & stat.S_ISGID)
    return facts


def _from_status(status: os.stat_result) -> Result:
    facts = {"pw_name": user_name(status.st_uid), "gr_name": group_name(status.st_gid)}
    for member in _MEMBERS.split():
        facts[_RENAMED.get(member, member)] = getattr(status, "st_" + member, None)
    return {name: value for name, value in facts.items() if value is not None}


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
    if inode_flags.can_ask_kernel():
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            return None, ""
        try:
            version, bits = inode_flags.ask_kernel(path)
        except OSError:
            return None, ""
        letters = inode_flags.letters_of(bits)
        if letters is not None:
            return str(version), letters
    words = _output(task, program, "-vd", _as_operand(path)).split()
    if len(words) < 2:
        return None, ""
    return words[0], words[1].replace("-", "")
