"""Plugins time a run by looking at the clock, and may lag far behind it. So their clock shows each event's time.

Only their own modules get that clock: a library that signs a request or checks a certificate needs the real one.
"""

from __future__ import annotations

import datetime
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

_STANDS_SECONDS = 1  # in each call. Then it runs, since a plugin may be waiting for a deadline.

_event_time = 0.0
_call_began = 0.0


def set_to(at: float) -> None:
    global _event_time
    _event_time = max(_event_time, at)  # events come from several processes
    begin_call()


def begin_call() -> None:
    global _call_began
    _call_began = time.monotonic()


def give_to(namespace: dict[str, Any]) -> None:
    for name, value in namespace.items():
        namespace[name] = _SUBSTITUTES.get(id(value), value)


def _now() -> float:
    return _event_time + max(0, time.monotonic() - _call_began - _STANDS_SECONDS)


def _shifted(real: Callable[[], float]) -> Callable[[], float]:
    offset = real() - time.time()
    return lambda: _now() + offset


class _LikeDatetime(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, datetime.datetime)


class _Datetime(datetime.datetime, metaclass=_LikeDatetime):
    """Its instances are those of the real class."""

    def __new__(cls, *args: Any, **options: Any) -> Any:
        return datetime.datetime(*args, **options)

    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> Any:
        return datetime.datetime.fromtimestamp(_now(), tz)

    @classmethod
    def utcnow(cls) -> Any:
        return cls.now(datetime.UTC).replace(tzinfo=None)


def _module_with(real: ModuleType, parts: dict[str, Any]) -> ModuleType:
    module = ModuleType(real.__name__)
    vars(module).update(vars(real), **parts)
    return module


_TIME: dict[str, Any] = {
    "time": _now,
    "time_ns": lambda: int(_now() * 1e9),
    "monotonic": _shifted(time.monotonic),
    "perf_counter": _shifted(time.perf_counter),
    "localtime": lambda at=None: time.localtime(_now() if at is None else at),
    "gmtime": lambda at=None: time.gmtime(_now() if at is None else at),
    "strftime": lambda form, at=None: time.strftime(form, at or time.localtime(_now())),
}
_SUBSTITUTES: dict[int, Any] = {
    **{id(getattr(time, name)): substitute for name, substitute in _TIME.items()},
    id(time): _module_with(time, _TIME),
    id(datetime): _module_with(datetime, {"datetime": _Datetime}),
    id(datetime.datetime): _Datetime,
}
