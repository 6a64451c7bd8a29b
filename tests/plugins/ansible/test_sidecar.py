import os
import socket
import subprocess
import sys

import pytest

from callboard.core.errors import CallboardError
from callboard.plugins.ansible.sidecar import client

# Takes the descriptors, counts the ends of the lifeline that the caller still has, and exits without a receipt.
SILENT_SIDECAR = """
import os, socket, sys
control = socket.socket(fileno=int(sys.argv[1]))
_, (link, lifeline), _, _ = socket.recv_fds(control, 1, 2)
pipe = os.readlink(f"/proc/self/fd/{lifeline}")
theirs = f"/proc/{os.getppid()}/fd"
print(sum(os.readlink(f"{theirs}/{name}") == pipe for name in os.listdir(theirs)), flush=True)
"""


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_descriptors_stay_open_until_the_sidecar_has_them_or_dies(monkeypatch):
    started = []

    def start(sidecar, _):
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-c", SILENT_SIDECAR, str(theirs.fileno())]
            started.append(subprocess.Popen(command, pass_fds=[theirs.fileno()], stdout=subprocess.PIPE, text=True))
        return ours

    sidecar = client._Sidecar()
    monkeypatch.setattr(client, "_sidecar", sidecar)
    monkeypatch.setattr(client._Sidecar, "_start", start)
    with pytest.raises(CallboardError, match="ended before"):
        client.PluginProcess()
    sidecar._control.close()
    assert started[0].communicate()[0] == "2\n"  # both ends of the pipe
