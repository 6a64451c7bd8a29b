"""Replacing a file's content so that a reader, or a failure, finds either the old file or the new one."""

from __future__ import annotations

import contextlib
import errno
import os
import shlex
import stat
import time

from . import clock, selinux
from .attributes import Attributes, Diff
from .command import execute
from .task import Failure, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable, Iterator

_CHUNK = 1 << 20
_NO_SUCH_ATTRIBUTE = getattr(errno, "ENODATA", None)  # FreeBSD has no such code
_NOT_KEPT_HERE = (errno.EPERM, errno.EACCES, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL, _NO_SUCH_ATTRIBUTE)
# Of chflags' flags, the locks would stop a staged file from being renamed or removed.
_LOCKS = stat.UF_IMMUTABLE | stat.UF_APPEND | stat.UF_NOUNLINK | stat.SF_IMMUTABLE | stat.SF_APPEND | stat.SF_NOUNLINK
_FLAGS_NOT_KEPT = _LOCKS | stat.UF_COMPRESSED  # macOS would take the new content for compressed


def read_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(lambda: file.read(_CHUNK), b"")


def digest(chunks: Iterable[bytes], algorithm: str = "sha1") -> str:
    import hashlib

    state = hashlib.new(algorithm)
    for chunk in chunks:
        state.update(chunk)
    return state.hexdigest()


def back_up(task: Task, path: str) -> str:
    """Copy a file beside itself, with its owner and times, under the name that Ansible would give."""
    [now] = clock.local_times(task, int(time.time()))
    stamp = time.strftime("%Y-%m-%d@%H:%M:%S", now)
    number = os.getpid()
    while os.path.lexists(f"{path}.{number}.{stamp}~"):  # one agent may back a file up twice within a second
        number += 1
    backup = f"{path}.{number}.{stamp}~"
    try:
        with _staged(os.path.dirname(path), read_chunks(path)) as staged:
            _inherit(staged, path)
            _copy_times(staged, path)
            os.rename(staged, backup)
    except OSError as error:
        raise Failure(f"Could not back up {path} as {backup}: {error}") from error
    return backup


@contextlib.contextmanager
def private_copy(task: Task, chunks: Iterable[bytes], name: str) -> Iterator[str]:
    """The content in a file far from its destination, where no `*.d` directory's reader can pick it up."""
    directory = task.scratch_directory()
    path = os.path.join(directory, name)
    try:
        with open(path, "wb") as file:
            file.writelines(chunks)
        yield path
    finally:
        import shutil

        shutil.rmtree(directory, ignore_errors=True)


def validate(task: Task, path: str) -> tuple[int, str, str]:
    """Run the task's `validate` command on a file. Returns its status, stdout and stderr."""
    template = task.args["validate"]
    if "%s" not in template:
        raise Failure(f"The file to check needs a place, so validate must contain %s: {template}")
    try:
        words = shlex.split(template % path)
    except (TypeError, ValueError) as error:
        raise Failure(f"validate needs one %s, %% for any other % and balanced quotes: {template}") from error
    finished = execute(task, [task.expand(word) for word in words], live=False)
    return finished.rc, task.decode(finished.stdout, "validate's stdout"), task.decode(finished.stderr, "its stderr")


def replace(
    task: Task,
    path: str,
    chunks: Iterable[bytes],
    attributes: Attributes,
    *,
    diff: Diff | None = None,
    like: str | None = None,
) -> bool:
    """Put new content at `path`, and say whether `attributes` changed anything.

    An existing file's owner, mode, flags, ACLs and label are kept, unless `like` names a file whose mode and times
    to take. The attributes are set before the file appears, so that a secret is never readable for a moment.
    """
    directory = os.path.dirname(path)
    if allows_unsafe_writes(task) and not os.access(directory or ".", os.W_OK):
        return _overwrite(path, chunks)
    try:
        with _staged(directory, chunks) as staged:
            _start_out(task, staged, path, like)
            selinux.label_for(staged, path)
            changed = False
            with contextlib.suppress(Failure):  # the caller meets it again, with the file's real name
                changed = attributes.apply(staged, diff)
            task.call.check_cancelled()
            try:
                os.rename(staged, path)
            except OSError as error:
                if error.errno != errno.EBUSY or not allows_unsafe_writes(task):  # EBUSY: a bind mount
                    raise
                return _overwrite(path, read_chunks(staged))
            return changed
    except OSError as error:
        raise Failure(f"Could not write {path}: {error.strerror or error}") from error


def _start_out(task: Task, staged: str, path: str, like: str | None) -> None:
    """Give a staged file what it would have if the task asked for no attributes."""
    if like:
        _inherit(staged, like, owner=False)
        _copy_times(staged, like)
        is_new = not os.path.lexists(path)
    else:
        is_new = os.path.islink(path) or not os.path.exists(path)
        if not is_new:
            _inherit(staged, path)
    if is_new:
        _give_own_group(staged)
        with contextlib.suppress(PermissionError):
            os.chmod(staged, 0o666 & ~task.umask())


def _give_own_group(staged: str) -> None:
    """BSD and macOS give a new file its directory's group. Ansible allows that only in a setgid directory."""
    is_shared = os.stat(os.path.dirname(staged) or ".").st_mode & stat.S_ISGID
    if not is_shared and os.stat(staged).st_gid != os.getegid():
        with _where_supported():
            os.chown(staged, -1, os.getegid())


def _copy_times(staged: str, model: str) -> None:
    status = os.stat(model)
    os.utime(staged, ns=(status.st_atime_ns, status.st_mtime_ns))


def allows_unsafe_writes(task: Task) -> bool:
    chosen = task.args["unsafe_writes"]
    if chosen is None:
        return task.given_environment.get("ANSIBLE_UNSAFE_WRITES", "").lower() in ("1", "y", "yes", "t", "true", "on")
    return bool(chosen)


def _overwrite(path: str, chunks: Iterable[bytes]) -> bool:
    with open(path, "wb") as file:
        file.writelines(chunks)
    return False


@contextlib.contextmanager
def _staged(directory: str, chunks: Iterable[bytes]) -> Iterator[str]:
    """The content in a hidden file of `directory`, which is removed unless the caller renames it."""
    path = os.path.join(directory, ".callboard-" + os.urandom(8).hex())
    try:
        nameless = _open_nameless(directory)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600) if nameless is None else nameless
        with open(descriptor, "wb") as file:
            file.writelines(chunks)
            file.flush()
            if nameless is not None:
                # Naming a descriptor makes Python call linkat(), the only call that follows this link.
                os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
        yield path
    finally:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _open_nameless(directory: str) -> int | None:
    """On Linux a file has no name until it is whole, so that even a killed agent leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            return os.open(directory or ".", os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None


def _inherit(staged: str, model: str, *, owner: bool = True) -> None:
    status = os.stat(model)
    if owner:
        try:
            os.chown(staged, status.st_uid, status.st_gid)
        except PermissionError:  # only root gives files away, but a member may still keep the group
            with contextlib.suppress(PermissionError):
                os.chown(staged, -1, status.st_gid)
    if hasattr(os, "listxattr"):
        _copy_extended_attributes(staged, model)
    with contextlib.suppress(PermissionError):  # FAT and some network mounts have no modes
        os.chmod(staged, stat.S_IMODE(status.st_mode))
    if hasattr(os, "chflags"):
        with _where_supported():
            os.chflags(staged, getattr(status, "st_flags", 0) & ~_FLAGS_NOT_KEPT)


def _copy_extended_attributes(staged: str, model: str) -> None:
    with _where_supported():
        os.removexattr(staged, "system.posix_acl_access")  # the directory's default, which the old file may not have
    names: list[str] = []
    with _where_supported():
        names = os.listxattr(model)
    for name in names:
        with _where_supported():
            os.setxattr(staged, name, os.getxattr(model, name))


@contextlib.contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _NOT_KEPT_HERE:
            raise
