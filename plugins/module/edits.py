"""Makes the edits of one file on one machine take turns, whichever host, worker or user makes them.

The locks are the controller's: on a host, any user who could see a lock could also hold it. Only the host knows which
machine it is and where a path leads, so the controller locks its best guess, and the host checks that before it edits.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from ...core.errors import CallboardError
from ...core.plugin_api.action import TaskContext
from ...core.plugin_api.connection import Bundle
from ...core.runtime import named_locks
from .bundle import REMOTE_PACKAGE, remote_bundle

# Whoever keeps moving a link on the path could redirect the edit anyway, and must not hold it up for ever.
_MOST_GUESSES = 4
_PATH_OPTIONS = ("dest", "destfile", "path")
# Modules that have a usual file, or do not use Ansible's file helpers: the option that names it, and its default.
_KNOWN_MODULES = {
    "acl": ("path", ""),
    "authorized_key": ("path", "~{user}/.ssh/authorized_keys"),
    "cron": ("cron_file", "/var/spool/cron"),  # stands for every user's crontab
    "cronvar": ("cron_file", "/var/spool/cron"),
    "crypttab": ("path", "/etc/crypttab"),
    "git_config": ("file", "~/.gitconfig"),
    "interfaces_file": ("dest", "/etc/network/interfaces"),
    "known_hosts": ("path", "~/.ssh/known_hosts"),
    "mount": ("fstab", "/etc/fstab"),
    "pam_limits": ("dest", "/etc/security/limits.conf"),
    "pamd": ("path", "/etc/pam.d/"),
    "patch": ("dest", ""),
    "ssh_config": ("ssh_config_file", "~{user}/.ssh/config"),
    "sysctl": ("sysctl_file", "/etc/sysctl.conf"),
}


class Edit(NamedTuple):
    path: str
    inner: str = ""  # the file that is meant, if the path is a directory
    follow: bool = True


class _Files(Struct):
    """What a host says that some edits are about."""

    machine: str
    paths: list[str]


# By host: what it said when it last corrected a guess, and of which edits.
_corrections: dict[str, tuple[Sequence[Edit], _Files]] = {}


def is_known_editor(module: str) -> bool:
    return module in _KNOWN_MODULES


def edits_by(module: str, args: Mapping[str, Any]) -> list[Edit]:
    """What a module that edits files is about to edit. `module` is its short name."""
    name = str(args.get("name") or "")
    if module in _KNOWN_MODULES:
        option, usual = _KNOWN_MODULES[module]
        path = args.get(option) or usual.format(user=args.get("user") or "")
        if option == "cron_file":
            path = os.path.join("/etc/cron.d", str(path))
    else:
        path = next((args[option] for option in _PATH_OPTIONS if args.get(option)), name if "/" in name else None)
    if not path or not isinstance(path, str):
        return []
    if module == "file" and args.get("state") in ("link", "absent"):
        return [Edit(path, follow=False)]
    source = os.path.basename(str(args.get("src") or args.get("url") or ""))
    return [Edit(path, str(args.get("_original_basename") or source or name))]


def call_in_turn(
    context: TaskContext,
    edits: Sequence[Edit],
    function: str,
    args: Mapping[str, Any],
    *,
    bundles: tuple[Bundle, ...],
    **options: Any,
) -> object:
    """`Target.call`, while no other task of the run edits the same files."""
    target = context.target
    host = context.play_context.host
    descriptor = context.play_context.lock_descriptor
    if not edits or context.check_mode or descriptor < 0:
        return target.call(function, args, bundles=bundles, **options)
    target.connect()  # so that nobody waits behind a question
    if remote_bundle() not in bundles:
        bundles = (*bundles, remote_bundle())
    files = _guess(host, edits)
    for guesses_left in reversed(range(_MOST_GUESSES)):
        turn = {"function": function, "edits": edits if guesses_left else None, "locked": [files.machine, files.paths]}
        names = [f"{files.machine} {path}" for path in files.paths]
        with named_locks.holding(descriptor, names, context.cancellation):
            reply = target.call(f"{REMOTE_PACKAGE}.edits:run", {**args, "turn": turn}, bundles=bundles, **options)
        if isinstance(reply, dict) and "result" in reply:
            return reply["result"]
        try:
            files = msgspec.convert(reply, _Files)
        except msgspec.ValidationError:
            break
        _corrections[host] = (edits, files)
    raise CallboardError("The host's reply is not a module's result.")


def _guess(host: str, edits: Sequence[Edit]) -> _Files:
    if host not in _corrections:
        return _Files("", [])
    corrected, files = _corrections[host]
    if corrected == edits:
        return files
    paths = [edit.path + edit.inner if edit.path.endswith("/") else edit.path for edit in edits]
    return _Files(files.machine, [os.path.normpath(path) for path in paths])
