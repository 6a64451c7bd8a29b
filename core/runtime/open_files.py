"""A worker needs more open files than most systems give unasked. What it starts for a task gets the user's limit."""

from __future__ import annotations

import resource
from collections.abc import Sequence
from contextlib import suppress

_WANTED = 8192  # macOS refuses over 10,240

users_limit: int | None = None  # set if this process has raised it


def raise_limit() -> None:
    global users_limit
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            users_limit = soft


def restore_limit(soft: int) -> None:
    """For a Python of our own, which is told `users_limit`."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))


def with_users_limit(argv: Sequence[str]) -> Sequence[str]:
    """A shell lowers it, since Python cannot safely run between fork and exec in a process with threads."""
    if users_limit is None:
        return argv
    return ["/bin/sh", "-c", f'ulimit -S -n {users_limit}; exec "$@"', "sh", *argv]
