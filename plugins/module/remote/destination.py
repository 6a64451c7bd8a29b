"""The file that a copy writes."""

from __future__ import annotations

import contextlib
import os
import stat

from . import directories, writing
from .attributes import Attributes
from .task import Failure, Result, Task

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable, Iterator


class Destination:
    def __init__(self, task: Task, path: str, attributes: Attributes) -> None:
        if task.args["follow"] and os.path.islink(path) and os.path.exists(path):
            path = os.path.realpath(path)
        self.path = path
        self.directory = os.path.dirname(path) or "."
        self._task = task
        self._attributes = attributes

    def holds(self, checksum: str, size: int | None = None) -> bool:
        try:
            status = os.lstat(self.path)
            if not stat.S_ISREG(status.st_mode):
                return False
            if size is not None and status.st_size not in (0, size):  # files in /proc claim to be empty
                return False
            return writing.digest(writing.read_chunks(self.path)) == checksum
        except OSError:
            return False

    def make_directory(self) -> None:
        try:
            made = list(directories.create(self.directory))
        except OSError as error:
            raise Failure(f"Could not create the directory {self.directory}: {error.strerror}") from error
        attributes = Attributes(self._task, self._task.args["directory_mode"])
        for directory in made:
            attributes.apply(directory)

    def rehearse(self) -> None:
        """For check mode: fail on a missing directory or an unknown owner, as `install` would."""
        if not os.path.exists(self.directory):
            raise self._directory_failure()
        self._attributes.apply(self.path)

    def install(self, content: Iterable[bytes], *, like: str | None = None) -> Result:
        """`like` is as for `writing.replace`. Returns the part of the result that names a backup."""
        if not self._can_write():
            raise self._directory_failure()
        result: Result = {}
        if self._task.args["backup"] and os.path.exists(self.path):
            result["backup_file"] = writing.back_up(self._task, self.path)
        with self._validated(content) as approved:
            writing.replace(self._task, self.path, approved, self._attributes, like=like)
        self._attributes.apply(self.path)
        return result

    def _can_write(self) -> bool:
        if writing.allows_unsafe_writes(self._task):
            return os.path.exists(self.directory)
        return os.access(self.directory, os.W_OK)

    def _directory_failure(self) -> Failure:
        """Playbooks match on "does not exist" and "not writable"."""
        try:
            os.stat(self.directory)
        except PermissionError:
            return Failure(f"The directory {self.directory} is not accessible to this user.")
        except OSError:
            return Failure(f"The directory {self.directory} does not exist. Create it first, with the file module.")
        return Failure(f"Destination {self.directory} not writable")

    @contextlib.contextmanager
    def _validated(self, content: Iterable[bytes]) -> Iterator[Iterable[bytes]]:
        """The content as the task's `validate` command, if there is one, has passed it."""
        if not self._task.args["validate"]:
            yield content
            return
        name = ".source" + os.path.splitext(self.path)[1]  # some validators go by the extension
        with writing.private_copy(self._task, content, name) as candidate:
            os.chmod(candidate, 0o744)
            self._attributes.apply(candidate)  # visudo and sshd judge the owner and the mode too
            status, stdout, stderr = writing.validate(self._task, candidate)
            if status != 0:
                raise Failure("failed to validate", exit_status=status, stdout=stdout, stderr=stderr)
            if not os.access(candidate, os.R_OK):
                os.chmod(candidate, 0o400)
            yield writing.read_chunks(candidate)
