"""SELinux labels, through libselinux itself, so that no Python binding need be installed."""

from __future__ import annotations

import contextlib
import errno
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARKERS = ("/sys/fs/selinux/enforce", "/selinux/enforce")
_ATTRIBUTE = "security.selinux"


def enabled() -> bool:
    return any(os.path.exists(marker) for marker in _MARKERS)


def context_of(path: str) -> str | None:
    try:
        return os.getxattr(path, _ATTRIBUTE, follow_symlinks=False).rstrip(b"\0").decode()
    except OSError:
        return None


def label_for(staged: str, destination: str) -> None:
    """Give a staged file the label of the file that it replaces, or else the policy's label for that path."""
    if not enabled():
        return
    wanted = context_of(destination) or _default_context(destination)
    if wanted and wanted != context_of(staged):
        try:
            os.setxattr(staged, _ATTRIBUTE, wanted.encode() + b"\0")
        except OSError as error:
            # On NFS, FAT and the like, the mount decides every label.
            if error.errno != errno.EOPNOTSUPP:
                raise


def _default_context(path: str) -> str | None:
    with contextlib.suppress(ImportError, OSError):
        import ctypes

        library: Any = ctypes.PyDLL("libselinux.so.1")  # PyDLL keeps the GIL: matchpathcon has global state
        context = ctypes.c_char_p()
        if library.matchpathcon(os.fsencode(os.path.abspath(path)), 0, ctypes.byref(context)) == 0:
            found = (context.value or b"").decode()
            library.freecon(context)
            return found
    return None
