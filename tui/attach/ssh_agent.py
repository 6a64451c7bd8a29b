"""The run's process: lets the run use the ssh agent of whichever terminal watches it now."""

from __future__ import annotations

import os
import shutil
import tempfile


class AgentLink:
    """A symbolic link stands in SSH_AUTH_SOCK, so that logins which are open and forward the agent follow it too."""

    def __init__(self) -> None:
        self._directory = ""

    def point_at(self, agent: str) -> str:
        """Returns the link's path."""
        self._directory = self._directory or tempfile.mkdtemp(prefix="callboard-")
        link = os.path.join(self._directory, "agent")
        os.symlink(agent, f"{link}.new")
        os.replace(f"{link}.new", link)
        return link

    def remove(self) -> None:
        if self._directory:
            shutil.rmtree(self._directory, ignore_errors=True)
