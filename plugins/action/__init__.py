"""Actions: `control` ones run on the controller alone, `host` ones work on a host."""

from .control import PLUGINS as _CONTROL
from .host import PLUGINS as _HOST

PLUGINS = {
    **{name: f"control.{place}" for name, place in _CONTROL.items()},
    **{name: f"host.{place}" for name, place in _HOST.items()},
    "pause": "pause:Pause",
}
