"""Frees large values that only a reference cycle still holds.

Python starts a collection by the number of new objects, and a command's 5 MB of output counts as one. Results, facts
and variables all cross a channel, so the bytes that cross stand in for the size of what may have been dropped.
"""

from __future__ import annotations

import gc
import sys

_LEAST_BYTES = 8 * 1024 * 1024
_BYTES_FOR_EACH_OBJECT = 32  # A collection walks every object, so a larger process collects less often.

_bytes_left = _LEAST_BYTES


def count_traffic(size: int) -> None:
    """It needs no lock: a count that is lost only delays a collection."""
    global _bytes_left
    _bytes_left -= size
    if _bytes_left < 0:
        _bytes_left = max(_LEAST_BYTES, sys.getallocatedblocks() * _BYTES_FOR_EACH_OBJECT)
        gc.collect()
