"""An async job: a worker that calls the function, and a watcher that holds it to its time limit."""

from __future__ import annotations

import json
import os
import shutil
import signal
import tempfile
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from ....core.agent.remote.call import Call, resolve
    from ....core.agent.remote.processes import close_descriptors
else:
    from callboard_agent.call import resolve
    from callboard_agent.processes import close_descriptors

_GRACE_SECONDS = 1


class _TimeIsUp(Exception):
    pass


def start(call: Call) -> dict[str, Any]:
    directory = os.path.expanduser(os.path.expandvars(call.args["folder"]))
    job_id = f"j{int.from_bytes(os.urandom(5), 'big')}.{os.getpid()}"
    path = os.path.abspath(os.path.join(directory, job_id))
    state = {"started": True, "finished": False, "ansible_job_id": job_id}
    function = resolve(call.args["function"])
    try:
        os.makedirs(directory, exist_ok=True)
        _record(path, state)
    except OSError as error:
        return {"failed": True, "msg": f"could not create directory: {directory} - {error}"}
    # The agent takes its own directory with it when it ends.
    scratch = tempfile.mkdtemp(prefix="callboard-job-", dir=os.path.dirname(call.temp_dir()))
    detached, detaching = os.pipe()
    _in_new_session(lambda: _watch(call, function, path, scratch))
    # Until the watcher has left this session and closed the pipe, the end of the link would still kill it.
    os.close(detaching)
    os.read(detached, 1)
    return {"failed": False, **state, "results_file": path, "changed": True}


def _in_new_session(body: Callable[[], None]) -> int:
    pid = os.fork()
    if pid:
        return pid
    status = 1
    try:
        os.setsid()
        body()
        status = 0
    finally:
        os._exit(status)


def _watch(call: Call, function: Callable[[Call], Any], path: str, scratch: str) -> None:
    call.detach()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    close_descriptors(keep=set())
    seconds = call.args["seconds"]
    call.args = call.args["args"]
    vars(call)["temp_dir"] = lambda: scratch
    worker = _in_new_session(lambda: _work(call, function, path))
    try:
        signal.signal(signal.SIGALRM, _raise_time_is_up)
        signal.alarm(min(seconds, 2**31 - 1))
        status = os.waitpid(worker, 0)[1]
        signal.alarm(0)
        if status:
            _record(path, {"failed": True, "msg": "The job's process was killed, or could not record its result."})
    except _TimeIsUp:
        with suppress(OSError):
            os.killpg(worker, signal.SIGTERM)
        time.sleep(_GRACE_SECONDS)
        with suppress(OSError):
            os.killpg(worker, signal.SIGKILL)
        _record(path, {"failed": True, "msg": "Timeout exceeded", "child_pid": worker})
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _raise_time_is_up(*_: object) -> None:
    raise _TimeIsUp


def _work(call: Call, function: Callable[[Call], Any], path: str) -> None:
    def end_everything(*_: object) -> None:
        for group in (*call.commands, 0):
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)

    signal.signal(signal.SIGTERM, end_everything)
    try:
        result = function(call)
    except Exception as error:
        result = {"failed": True, "msg": f"{type(error).__name__}: {error}"}
    _record(path, result)


def _record(path: str, state: dict[str, Any]) -> None:
    with open(os.open(path + ".tmp", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        json.dump(state, file)
    os.replace(path + ".tmp", path)
