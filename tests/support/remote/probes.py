"""Functions that the transport's tests run in the agent."""

import hashlib
import os
import re
import threading

warmed = []


def echo(call):
    return {"args": call.args, "payload": call.payload.decode()}


def identity(call):
    return {"pid": os.getpid(), "threads": threading.active_count(), "warmed": len(warmed)}


def warm(call):
    warmed.append(True)


def run(call):
    stdin = call.args.get("stdin")
    done = call.run(call.args["argv"], env=call.environment(), stdin=stdin and stdin.encode())
    stdout = done.stdout[:100_000].decode(errors="replace")
    return {"rc": done.rc, "stdout": stdout, "size": len(done.stdout), "truncated": done.truncated}


def digest(call):
    total = hashlib.sha256()
    for piece in call.upload():
        total.update(piece)
    return total.hexdigest()


def download(call):
    for _ in range(call.args["times"]):
        call.send(bytes(range(256)) * 4096)


def temp_dir(call):
    return call.temp_dir()


def fail(call):
    raise ValueError("no good")


def hold_the_gil(call):
    call.emit("stdout", b"%d" % os.getpid())
    re.match("(a+)+b", "a" * 80)


def block(call):
    call.emit("stdout", b"%d" % os.getpid())
    threading.Event().wait()


def die(call):
    os.kill(os.getpid(), 9)
