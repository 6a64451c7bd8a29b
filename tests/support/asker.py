"""Plain mode's asker on a real terminal, with no run behind it. This file is also the program on that terminal."""

import sys
import time
from contextlib import nullcontext
from multiprocessing.connection import Client, Listener
from pathlib import Path

from msgspec.structs import replace

from callboard.core.settings import Settings
from callboard.tui.terminal.asker import TerminalAsker
from support.cli import clean_environment
from support.terminal import Terminal

NOW = 1_000.0
CLEAR = "\x1b[2J\x1b[H"


class AskerTerminal(Terminal):
    def __init__(self, directory, columns=100, **env):
        env = clean_environment(directory, PYTHONPATH=str(Path(__file__).parents[1]), **env)
        with Listener() as listener:
            command = [sys.executable, "-m", "support.asker", listener.address]
            super().__init__(command, cwd=directory, env=env, columns=columns)
            self._link = listener.accept()

    @property
    def lines(self):
        return self.screen.splitlines()

    def emit(self, *events):
        self._link.send(("emit", events))

    def offer_stop(self):
        self._link.send(("offer_stop", ()))

    def commands(self, count):
        """Wait for that many, then close the asker and return all that it sent. A new one starts on a blank screen."""
        self._link.send(("finish", count))
        self.until(self._link.poll, "the commands")
        sent = self._link.recv()
        self.until(lambda: not self.screen, "a blank screen")
        return sent


def serve(link):
    sent = []
    asker = TerminalAsker(sent.append, nullcontext, Settings())
    while True:
        order, argument = link.recv()
        if order == "emit":
            for event in argument:
                asker(replace(event, at=NOW))
        elif order == "offer_stop":
            asker.offer_stop()
        else:
            while len(sent) < argument or asker.is_offering_stop:
                time.sleep(0.01)
            asker.close()
            print(CLEAR, end="", flush=True)
            link.send(sent)
            return


if __name__ == "__main__":
    time.time = lambda: NOW  # so that a countdown stands still
    with Client(sys.argv[1]) as connection:
        while True:
            serve(connection)
