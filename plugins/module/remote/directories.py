"""Making directories, and going through them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterator


def create(path: str) -> Iterator[str]:
    """Make a directory and its missing parents, and give each before the next is made. Raises OSError."""
    path = path.rstrip("/") or path
    parent = os.path.dirname(path)
    if parent and not os.path.exists(parent):
        yield from create(parent)
    if os.path.exists(path):
        return
    try:
        os.mkdir(path)
    except OSError:
        if not os.path.isdir(path):  # another host that is delegated here may have been quicker
            raise
    yield path


def contents(top: str, *, follow: bool) -> Iterator[str]:
    """Everything below `top`. With `follow`, also what its links lead to.

    A directory is given before it is read, so that the caller can make it readable.
    """
    entered = {os.path.realpath(top)}

    def below(directory: str) -> Iterator[str]:
        for child in _children(directory):
            yield child.path
            if child.is_dir(follow_symlinks=False):
                yield from below(child.path)
            elif follow and child.is_symlink() and os.path.exists(child.path):
                target = os.path.realpath(child.path)
                if target not in entered:  # links may form a loop
                    entered.add(target)
                    yield from below(target)
                yield target

    return below(top)


def _children(path: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(path))
    except OSError:  # not a directory, or closed to us
        return []
