"""Serves one call and exits. Its frames are lines of text, since a terminal may be in their way."""

from __future__ import annotations

import binascii
import marshal
import os
import signal
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Iterator

    from ...agent.remote import frames
    from ...agent.remote.agent import ENDING_SIGNALS, Agent
    from ...agent.remote.call import Call, describe_failure, resolve
    from ...agent.remote.importer import BundleImporter
    from ...agent.remote.main import take_over
    from ...agent.remote.messages import AgentConfig
    from ...agent.remote.processes import end_sessions
else:
    from callboard_agent import frames
    from callboard_agent.agent import ENDING_SIGNALS, Agent
    from callboard_agent.call import Call, describe_failure, resolve
    from callboard_agent.main import take_over
    from callboard_agent.processes import end_sessions


class OnlyCall(Call):
    """Its upload is a file that is there already. Past `inline_limit`, its download becomes a file too."""

    def __init__(self, agent: Agent, request: bytes, upload: str, inline_limit: int) -> None:
        super().__init__(agent, request, lambda kind, body: _say(agent, kind, body))
        self._upload = upload
        self._room = inline_limit
        self.spool: IO[bytes] | None = None

    def upload(self) -> Iterator[bytes]:
        with open(self._upload, "rb") as file:
            while data := file.read(frames.WINDOW):
                yield data

    def send(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room >= 0:
            self._write(frames.DOWNLOAD, data)
            return
        if self.spool is None:
            path = os.path.join(self.staging_dir(), "download-" + os.urandom(8).hex())
            self.spool = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
            self._write(frames.SPOOLED, os.fsencode(path))
        self.spool.write(data)
        self.spool.flush()

    def emit(self, stream: str, data: bytes) -> None:
        return

    def detach(self) -> None:
        super().detach()
        self._room = sys.maxsize
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    def staging_dir(self) -> str:
        return os.path.dirname(self.temp_dir())


def main(importer: BundleImporter, config: AgentConfig) -> None:
    agent = take_over(importer, config)
    with open(agent.input, "rb") as link:
        bundles, request, upload, inline_limit = marshal.loads(link.read())
    for bundle in bundles:
        importer.install(bundle)
    call = OnlyCall(agent, request, upload, inline_limit)
    pid = os.getpid()

    def leave(*_: object) -> None:
        if os.getpid() == pid:  # a function that forks may return twice
            end_sessions(call.commands.copy())
            agent.scratch.remove()
        os._exit(0)

    for number in ENDING_SIGNALS:
        signal.signal(number, leave)
    try:
        outcome = _outcome(call)
        if os.getpid() == pid:
            _say(agent, *outcome)
    finally:
        leave()


def nothing(call: Call) -> None:
    """For when only the greeting is wanted."""


def _outcome(call: Call) -> tuple[int, bytes]:
    try:
        if call.warm:
            resolve(call.warm)(call)
    except Exception as error:
        return frames.FAILURE, describe_failure(error)
    return call.outcome()


def _say(agent: Agent, kind: int, body: bytes) -> None:
    with suppress(OSError):  # with the link gone, there is still the cleaning up to do
        frames.write_all(agent.output, b"callboard-frame:%d:%s.\n" % (kind, binascii.b2a_base64(body, newline=False)))
