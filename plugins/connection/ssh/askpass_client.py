"""The program that ssh runs to ask a question. It passes the question to the worker, and prints the answer."""

import os
import signal
import socket
import sys
from contextlib import suppress


def main(socket_path: str, prompt: str = "") -> int:
    asker = os.getppid()
    style = os.environ.get("SSH_ASKPASS_PROMPT", "")
    reply = b""
    with socket.socket(socket.AF_UNIX) as channel:
        try:
            channel.connect(socket_path)
            with suppress(BrokenPipeError):  # a refusal may come before the question is out
                channel.sendall(os.fsencode(f"{style}\n{asker}\n{prompt}"))
                channel.shutdown(socket.SHUT_WR)
            while data := channel.recv(4096):
                reply += data
        except OSError:
            pass
    is_unanswered = not reply and style != "none"
    if is_unanswered and os.getppid() == asker and os.getsid(0) == os.getsid(asker):
        # The worker is gone. If we merely failed, ssh would try an empty password, and use up an attempt.
        os.kill(asker, signal.SIGKILL)
    if not reply.startswith(b"+"):
        return 1
    os.write(1, reply[1:] + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
