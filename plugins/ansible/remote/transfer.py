"""The three things that Ansible's action plugins ask of a connection."""

from __future__ import annotations

import base64
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ....core.agent.remote.call import Call

_CHUNK = 1 << 16


def execute(call: Call) -> dict[str, Any]:
    done = call.run(["/bin/sh", "-c", call.args["command"]], stdin=call.payload or None, live=False)
    if done.truncated:
        return {"error": "A command of the action plugin printed more than the limit on output."}
    return {
        "rc": done.rc,
        "stdout": base64.b64encode(done.stdout).decode(),
        "stderr": base64.b64encode(done.stderr).decode(),
    }


def put(call: Call) -> dict[str, Any]:
    try:
        with open(os.path.expanduser(call.args["path"]), "wb") as file:
            for piece in call.upload():
                file.write(piece)
    except OSError as error:
        return {"error": f"Cannot write {call.args['path']} on the host: {error.strerror}"}
    return {}


def fetch(call: Call) -> dict[str, Any]:
    try:
        with open(os.path.expanduser(call.args["path"]), "rb") as file:
            while piece := file.read(_CHUNK):
                call.send(piece)
    except OSError as error:
        return {"error": f"Cannot read {call.args['path']} on the host: {error.strerror}"}
    return {}
