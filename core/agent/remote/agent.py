"""What all calls of one agent share."""

from __future__ import annotations

import os
import signal

from .freshness import Freshness
from .scratch import Scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .importer import BundleImporter
    from .messages import AgentConfig

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


class Terminated(BaseException):
    """Raised in the main thread by one of the ENDING_SIGNALS."""


class Agent:
    def __init__(self, importer: BundleImporter, config: AgentConfig) -> None:
        self.importer = importer
        self.config = config
        self.input = os.dup(0)
        self.output = os.dup(1)
        self.scratch = Scratch(config["remote_tmp"])
        self.handover = Scratch("/var/tmp")  # where other users can reach it
        self.freshness = Freshness(config)
