"""Where facts are kept between runs: our own `jsonfile` cache, or a cache plugin."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from ..errors import CallboardError
from ..plugin_loader import cache_loader, short_name
from ..runtime import display
from ..settings import Settings
from ..values.plain_data import to_plain

_SCHEMA = "s1_"  # ansible-core 2.19 puts this before the host's name, and wraps the facts under _PAYLOAD
_PAYLOAD = "__payload__"


class FactCacheError(CallboardError):
    pass


class FactCache(Protocol):
    def read(self, host: str) -> dict[str, Any]: ...

    def write(self, host: str, facts: Mapping[str, Any]) -> None: ...

    def forget(self, host: str) -> None: ...


class JsonFileCache:
    """Its files are interchangeable with Ansible's."""

    def __init__(self, settings: Settings) -> None:
        if not settings.fact_caching_connection:
            raise CallboardError("The jsonfile fact cache needs 'fact_caching_connection' to name a directory.")
        self._directory = os.path.expanduser(os.path.expandvars(settings.fact_caching_connection))
        self._prefix = (settings.fact_caching_prefix or "") + _SCHEMA
        self._timeout = settings.fact_caching_timeout
        try:
            os.makedirs(self._directory, exist_ok=True)
        except OSError as error:
            raise CallboardError(f"Cannot create the fact cache {self._directory}: {error.strerror}.") from None

    def read(self, host: str) -> dict[str, Any]:
        path = self._path(host)
        try:
            if self._timeout and time.time() - os.stat(path).st_mtime > self._timeout:
                return {}
            with open(path, encoding="utf-8") as file:
                return dict(json.loads(json.load(file)[_PAYLOAD], object_hook=_untagged))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError, KeyError) as error:
            display.warn(f"The cached facts in {path} cannot be read, and are left out: {error!r}")
            return {}

    def write(self, host: str, facts: Mapping[str, Any]) -> None:
        path = self._path(host)
        draft = f"{path}.{os.getpid()}.tmp"
        try:
            with open(draft, "w", encoding="utf-8") as file:
                json.dump({_PAYLOAD: json.dumps(to_plain(facts))}, file)
            os.replace(draft, path)
        except OSError as error:
            display.warn(f"Cannot write to the fact cache in {self._directory}: {error.strerror}.")
            with suppress(OSError):
                os.unlink(draft)

    def forget(self, host: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path(host))

    def _path(self, host: str) -> str:
        return os.path.join(self._directory, self._prefix + host.replace("/", "%2F"))


def _untagged(value: dict[str, Any]) -> Any:
    """Ansible wraps a value that it knows more about, such as where it was written."""
    return value["value"] if "__ansible_type" in value and "value" in value else value


def open_fact_cache(settings: Settings) -> FactCache | None:
    name = settings.fact_caching
    if short_name(name) == "memory":
        return None
    if short_name(name) == "jsonfile":
        return JsonFileCache(settings)
    try:
        cache: FactCache = cache_loader.get(name)(settings)
    except CallboardError as error:  # Ansible goes on too
        display.warn(f"{error} Facts last for this run only.")
        return None
    return cache
