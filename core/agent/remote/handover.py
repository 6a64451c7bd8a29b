"""Files that the login agent keeps for a become agent, whose own input sudo may be recording."""

from __future__ import annotations

import os
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .call import Call


def store(call: Call) -> str:
    """Unless it is `private`, any user could read the file. But only the become agent learns its name."""
    path = os.path.join(call.handover_dir(), os.urandom(16).hex())
    try:
        with open(path, "xb") as file:
            os.fchmod(file.fileno(), 0o600 if call.args.get("private") else 0o644)
            file.writelines([call.payload] if call.payload else call.upload())
    except BaseException:
        with suppress(OSError):
            os.unlink(path)
        raise
    return path


def discard(call: Call) -> None:
    os.unlink(call.args["path"])
