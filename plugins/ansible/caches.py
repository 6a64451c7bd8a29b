"""Cache plugins written for Ansible, as a fact cache. One fork serves the whole run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...core.errors import CallboardError
from ...core.plugin_loader import PluginRef
from ...core.settings import Settings
from ...core.values.plain_data import to_plain
from ...core.variables.fact_cache import FactCacheError
from .patience import SilentPluginError, answer_in_time, silence_timeout
from .sidecar.client import PluginProcess, plugin_setup


class AnsibleFactCache:
    """The variable manager's lock guards it."""

    def __init__(self, ref: PluginRef, settings: Settings) -> None:
        self._setup = plugin_setup(ref, None)
        self._seconds = silence_timeout(settings)
        self._process = PluginProcess()
        self._silence: SilentPluginError | None = None
        self._call("load")

    def read(self, host: str) -> dict[str, Any]:
        return dict(self._call("read", str(host)) or {})

    def write(self, host: str, facts: Mapping[str, Any]) -> None:
        self._call("write", str(host), to_plain(facts))

    def forget(self, host: str) -> None:
        self._call("forget", str(host))

    def _call(self, function: str, *args: Any) -> Any:
        try:
            if self._silence:  # or the whole run would wait as long again for each host
                raise self._silence
            with answer_in_time("It", self._seconds):
                if not self._process.usable:
                    self._process = PluginProcess()
                return self._process.call(f"caches:{function}", self._setup, *args)
        except CallboardError as error:
            if isinstance(error, SilentPluginError):
                self._silence = error
            raise FactCacheError(f"The fact cache '{self._setup.name}' failed: {error}") from error
