"""Content on the controller, on its way to a host."""

from __future__ import annotations

import hashlib
import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import IO, Any

from msgspec import Struct

from ....core.errors import CallboardError, MissingFileError, UnansweredError, VaultError
from ....core.plugin_api.action import Result, TaskContext
from ...module import native

# Up to this size, content rides with the request. Beyond it, the host asks for it, and only if it needs it.
INLINE_LIMIT = 128 << 10

_VAULT_HEADER = b"$ANSIBLE_VAULT"


class Source(Struct, frozen=True):
    name: str  # its path under a destination that is a directory
    path: str | None  # where it came from, if from a file
    data: bytes | None  # None for a large file, which stays on disk
    size: int
    checksum: str
    mode: int

    @classmethod
    def of_bytes(cls, data: bytes, name: str, path: str | None = None) -> Source:
        mode = stat.S_IMODE(os.stat(path).st_mode) if path else 0o600
        return cls(name, path, data, len(data), hashlib.sha1(data).hexdigest(), mode)

    @classmethod
    def of_file(cls, context: TaskContext, path: str, name: str | None = None, *, decrypt: bool = True) -> Source:
        name = name or os.path.basename(path)
        try:
            status = os.stat(path)
            if stat.S_ISFIFO(status.st_mode) or stat.S_ISDIR(status.st_mode):
                raise CallboardError(f"The source {path} is not a regular file.")
            with open(path, "rb") as file:
                head = file.read(INLINE_LIMIT + 1)
            if decrypt and head.startswith(_VAULT_HEADER):
                return cls.of_bytes(_decrypted(context, path), name, path)
            if len(head) <= INLINE_LIMIT:
                return cls.of_bytes(head, name, path)
            checksum = _checksum(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        except OSError as error:
            raise CallboardError(f"Could not read the source {path}: {error.strerror}") from error
        return cls(name, path, None, status.st_size, checksum, stat.S_IMODE(status.st_mode))

    @property
    def streamed(self) -> bool:
        return self.size > INLINE_LIMIT

    def is_from_vault(self) -> bool:
        """Whether its file, or one of the fragments in its directory, is encrypted."""
        if self.path is None:
            return False
        if os.path.isdir(self.path):
            return any(_is_encrypted(entry.path) for entry in os.scandir(self.path))
        return _is_encrypted(self.path)

    def open(self) -> IO[bytes]:
        return open(str(self.path), "rb") if self.data is None else io.BytesIO(self.data)

    def transfer(self) -> dict[str, Any]:
        """The arguments of `Target.call` that carry it."""
        return {"upload": self.open} if self.streamed else {"payload": self.data}


def _is_encrypted(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(len(_VAULT_HEADER)) == _VAULT_HEADER


def _decrypted(context: TaskContext, path: str) -> bytes:
    try:
        return context.loader.read_bytes(path)
    except (UnansweredError, VaultError) as error:
        if not context.loader.vault.secrets:
            error.hint = f"{error.hint} A vault password or secret must be specified to decrypt {path}".strip()
        raise


@lru_cache(maxsize=256)
def _checksum(path: str, version: tuple[int, ...]) -> str:
    """Every host gets the same file, so it is summed once for each version."""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()


def find_source(context: TaskContext, directory: str, name: object) -> str:
    try:
        return context.find_file(directory, str(name))
    except MissingFileError as error:
        if directory == "files" and "remote_src" not in str(error):
            error.hint = f"{error.hint} For a file that is on the host, set remote_src.".strip()
        raise


@contextmanager
def staged(context: TaskContext, source: Source, name: str) -> Iterator[str]:
    """The source as a private file on the host, for a module that wants a path."""
    result = native.call(context, "transfer:stage", {"name": name, "streamed": source.streamed}, **source.transfer())
    if result.get("failed"):
        raise CallboardError(f"Could not transfer {source.path or name} to the host: {result.get('msg')}")
    try:
        yield result["staged"]
    finally:
        # After a cancellation or a lost link this cannot run, and the agent removes its directory when it ends.
        # That also goes for a file that a job in the background is yet to read.
        if context.cancellation.reason is None and not context.async_seconds:
            with suppress(CallboardError):
                native.call(context, "transfer:discard", {"staged": result["staged"]})


def with_home(context: TaskContext, path: object) -> str:
    """Expand a leading ~ as Ansible's actions do: to the account's home, where a module would go by HOME."""
    first, slash, rest = str(path).partition("/")
    if first != "~":
        return str(path)
    home = str(_ask(context, "transfer:home", {})["home"])
    return os.path.join(home, rest.lstrip("/")) if slash else home


def locate(context: TaskContext, *paths: object) -> list[dict[str, Any]]:
    """For each path on the host: its expanded `name`, whether it `exists`, and whether it `isdir`."""
    request = {"paths": [with_home(context, path) for path in paths]}
    return list(_ask(context, "transfer:locate", request)["found"])


def _ask(context: TaskContext, function: str, args: dict[str, Any]) -> Result:
    result = native.call(context, function, args)
    if result.get("failed"):
        raise CallboardError(str(result.get("msg")))
    return result
