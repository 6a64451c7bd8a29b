"""Opens a file in the operator's editor."""

from __future__ import annotations

import os
import shlex
import subprocess

_TAKE_A_LINE = {"vi", "vim", "nvim", "nano", "pico", "emacs", "emacsclient", "micro", "kak", "joe", "mg", "hx"}


def edit_file(path: str, line: int, output: int | None = None) -> str:
    """Blocks until the editor ends. Returns what went wrong, if anything did.

    `output` is the terminal's descriptor, where stdout and stderr may lead elsewhere.
    """
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    try:
        command = shlex.split(editor)
        if os.path.basename(command[0]) in _TAKE_A_LINE:
            command.append(f"+{line}")
        status = subprocess.call([*command, os.path.abspath(path)], stdout=output, stderr=output)
    except (OSError, ValueError) as error:
        return f"Cannot start the editor '{editor}': {getattr(error, 'strerror', error)}. Set $EDITOR."
    return f"The editor ended with status {status}." if status else ""
