"""Mitogen's strategies stand for ours of the same kind, so that a project which uses it runs unedited."""

from __future__ import annotations

from ..runtime import display

_MITOGEN = {
    "mitogen": "linear",
    "mitogen_linear": "linear",
    "mitogen_free": "free",
    "mitogen_host_pinned": "host_pinned",
}


def own_strategy(name: str) -> str:
    """Any other name comes back as it is."""
    ours = _MITOGEN.get(name.rpartition(".")[2])  # collections that wrap Mitogen keep its names
    if ours is None:
        return name
    display.warn(f"The strategy '{name}' runs as '{ours}': callboard keeps its own agent on each host, not Mitogen.")
    return ours
