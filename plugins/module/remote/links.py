"""The `file` module's states `link` and `hard`.

One rule serves both: a symbolic link that is in the way holds no data, so it is replaced. Anything else takes `force`.
"""

from __future__ import annotations

import contextlib
import os

from .attributes import note
from .subject import Subject
from .task import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator

_HOLDERS_OF_DATA = {"file": "a file", "hard": "a file with several names", "directory": "a directory"}


def shape(subject: Subject) -> Iterator[str]:
    link = _Link(subject)
    subject.fields = {"dest": subject.path, "src": link.ensure()}
    if os.path.exists(subject.path):
        yield subject.followed()
    elif subject.task.check:
        return
    elif subject.follow and link.is_symbolic:
        subject.task.warnings.append(
            f"{subject.path} leads nowhere, so no owner, mode or time was set. With follow: false they go to the link."
        )
    else:
        yield subject.followed()


class _Link:
    def __init__(self, subject: Subject) -> None:
        self.is_symbolic = subject.state == "link"
        self._subject = subject
        self._path = subject.path
        self._source: str | None = subject.task.path("src")
        self._force: bool = subject.task.args["force"]
        self._old_target = os.readlink(subject.path) if subject.found == "link" else None

    def ensure(self) -> str | None:
        """Returns the source to report."""
        source = self._source
        if source is None:
            return self._accept_existing()
        self._require_source(source)
        if self._is_in_place(source):
            return source
        self._require_room()
        if self._old_target is not None:
            note(self._subject.diff, "src", self._old_target, source)
        if self._subject.begin_change():
            try:
                self._put(source)
            except OSError as error:
                raise Failure(f"Could not link {self._path} to {source}: {error.strerror}", path=self._path) from error
        return source

    def _accept_existing(self) -> str | None:
        """Without `src`, any link of the right kind will do."""
        subject = self._subject
        if subject.found != subject.state:
            if self.is_symbolic and not subject.follow:
                self._require_room()
            if not self.is_symbolic:  # playbooks compare the whole message
                raise Failure("src is required for creating new hardlinks", path=self._path)
            raise Failure(f"{self._path} is not such a link yet, so src is required.")
        if subject.follow and os.path.exists(self._path):
            return self._old_target
        return None

    def _is_in_place(self, source: str) -> bool:
        if self._subject.found == "hard" and not self.is_symbolic:
            return os.path.samefile(self._path, source)
        return self._old_target == source

    def _require_source(self, source: str) -> None:
        if not self.is_symbolic:
            if not os.path.exists(source):
                raise self._refusal("src does not exist")  # playbooks compare the whole message
        elif not self._force:
            start = self._path if self._subject.found == "directory" else os.path.dirname(self._path)
            target = os.path.join(start, source)
            if not os.path.exists(target):
                message = f"The link's target, {target}, does not exist. Set force: true to link to it anyway."
                raise Failure(message, path=self._path, src=source)

    def _require_room(self) -> None:
        found = self._subject.found
        if found in _HOLDERS_OF_DATA and not self._force:
            what = _HOLDERS_OF_DATA[found]
            raise self._refusal(f"{self._path} is {what}: refusing to convert it to a link without force: true.")
        if self.is_symbolic and found == "directory" and os.listdir(self._path):
            raise self._refusal(f"{self._path} is not empty, and a link may replace only an empty directory.")

    def _refusal(self, message: str) -> Failure:
        if self.is_symbolic:
            return Failure(message, path=self._path)
        return Failure(message, dest=self._path, src=self._source)

    def _put(self, source: str) -> None:
        make = os.symlink if self.is_symbolic else os.link
        if self._subject.found == "directory":
            os.rmdir(self._path)
        if self._subject.found in ("absent", "directory"):
            make(source, self._path)
            return
        # By a rename, so that there is no moment at which the path is missing.
        staged = os.path.join(os.path.dirname(self._path), ".callboard-" + os.urandom(8).hex())
        make(source, staged)
        try:
            os.rename(staged, self._path)
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(staged)
