"""Makes the calls of several loop items, one after another. Each reply but the last goes back as a line of JSON."""

from __future__ import annotations

import json
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ....core.agent.remote.call import Call, describe_failure, resolve
else:
    from callboard_agent.call import describe_failure, resolve

# No item starts later than this, so a lost link, a file's lock or sudo's time limit is not overrun by much.
_SECONDS = 2.0


def run(call: Call) -> dict[str, Any]:
    function = resolve(call.args["batch"]["function"])
    steps, payload = call.args["batch"]["steps"], call.payload
    deadline = time.monotonic() + _SECONDS
    offset = 0
    while True:
        call.args, length = steps.pop(0)
        call.payload = payload[offset : offset + length]
        offset += length
        try:
            result = function(call)
        except Exception as error:
            return {"failure": describe_failure(error).decode()}
        if not steps or not _is_plain(result) or time.monotonic() > deadline or call.is_stale():
            return {"result": result}
        call.send(json.dumps({"result": result}).encode() + b"\n")
        call.check_cancelled()


def _is_plain(result: object) -> bool:
    """Otherwise the next item may read its facts, or the real module has yet to do its work."""
    return isinstance(result, dict) and "ansible_facts" not in result and "lacking" not in result
