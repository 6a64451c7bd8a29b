"""Linux's inode flags, which chattr sets: the kernel's bits, lsattr's letters, and their names in stat's result."""

from __future__ import annotations

import fcntl
import os
import sys

# The FS_*_FL bits of <linux/fs.h>, in the order in which lsattr prints them.
_FLAGS = (
    (0x000001, "s", "zero"),
    (0x000002, "u", "undelete"),
    (0x000008, "S", "synchronous"),
    (0x010000, "D", "dirsync"),
    (0x000010, "i", "immutable"),
    (0x000020, "a", "append"),
    (0x000040, "d", "nodump"),
    (0x000080, "A", "noatime"),
    (0x000004, "c", "compressed"),
    (0x004000, "j", "journalled"),
    (0x001000, "I", "indexed"),
    (0x008000, "t", "notail"),
    (0x020000, "T", "blockroot"),
    (0x080000, "e", "extents"),
    (0x800000, "C", "nocow"),
)
# Only some versions of lsattr print these, so a file that has one is left to the host's.
_UNSETTLED = {"E": "encrypted", "N": "inline", "h": "blocksize", "X": "compressedraw", "Z": "compresseddirty"}
_NAMES = {**_UNSETTLED, **{letter: name for _, letter, name in _FLAGS}}
_KNOWN_BITS = sum(bit for bit, _, _ in _FLAGS)

_GET_FLAGS = 0x80086601
_GET_VERSION = 0x80087601
_MACHINES_WITH_THESE_REQUESTS = ("x86_64", "aarch64", "riscv64")


def names_of(letters: str) -> list[str]:
    return [_NAMES[letter] for letter in letters if letter in _NAMES]


def letters_of(bits: int) -> str | None:
    """None if only lsattr can say."""
    if bits & ~_KNOWN_BITS:
        return None
    return "".join(letter for bit, letter, _ in _FLAGS if bits & bit)


def can_ask_kernel() -> bool:
    return sys.platform == "linux" and os.uname().machine in _MACHINES_WITH_THESE_REQUESTS


def ask_kernel(path: str) -> tuple[int, int]:
    """A file's version number and flags."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        return _ask(descriptor, _GET_VERSION), _ask(descriptor, _GET_FLAGS)
    finally:
        os.close(descriptor)


def _ask(descriptor: int, request: int) -> int:
    answer = fcntl.ioctl(descriptor, request, bytes(8))
    return int.from_bytes(answer[:4], sys.byteorder)
