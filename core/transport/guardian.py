"""A tiny process that outlives this one just long enough to end its children, even after SIGKILL."""

from __future__ import annotations

import os
import subprocess
import threading
from contextlib import suppress

_SCRIPT = """
groups=" "
while read -r verb what; do
  case $verb in
    watch) groups="$groups$what " ;;
    forget) case $groups in *" $what "*) groups="${groups%% $what *} ${groups#* $what }" ;; esac ;;
    remove) set -- "$@" "$what" ;;
  esac
done
for group in $groups; do kill -s TERM -- "-$group"; done
rm -rf -- "$@"
[ "$groups" = " " ] && exit
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done
"""

_lock = threading.Lock()
_guardians: dict[int, subprocess.Popen[bytes]] = {}  # by our pid, since a fork needs its own


def watch(group: int) -> None:
    _tell(f"watch {group}")


def forget(group: int) -> None:
    _tell(f"forget {group}")


def remove_at_exit(directory: str) -> None:
    if "\n" not in directory and directory == directory.strip():
        _tell(f"remove {directory}")


def _tell(line: str) -> None:
    with _lock:
        if os.getpid() not in _guardians:
            _guardians[os.getpid()] = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "guardian"],
                bufsize=0,
                cwd="/",
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        pipe = _guardians[os.getpid()].stdin
        assert pipe
        with suppress(BrokenPipeError):
            pipe.write(os.fsencode(line) + b"\n")
