"""The only way to stop a thread that is busy in Python code, such as an endless template."""

from __future__ import annotations

import ctypes
import threading

from ..errors import CancelledError


class Interruptible:
    """A `with` block in which another thread may raise CancelledError, once.

    Outside it nothing is raised: the thread may be at other work by then, or its id another thread's.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: int | None = None

    def __enter__(self) -> None:
        self._thread = threading.get_ident()

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._thread = None

    def interrupt(self) -> None:
        with self._lock:
            thread, self._thread = self._thread, None
            if thread is not None:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(CancelledError))
