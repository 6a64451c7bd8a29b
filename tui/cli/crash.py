"""A fault of callboard's own, in a few lines."""

from __future__ import annotations

import os
import traceback

TRACEBACK_VARIABLE = "CALLBOARD_TRACEBACK"


def describe_crash(error: BaseException, what: str = "callboard") -> str:
    from ...core.masking import mask

    if os.environ.get(TRACEBACK_VARIABLE):
        details = "".join(traceback.format_exception(error)).rstrip()
    else:
        frames = traceback.extract_tb(error.__traceback__)
        place = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
        details = f"{type(error).__name__}: {error}{place}\nSet {TRACEBACK_VARIABLE}=1 for the details."
    return mask(f"{what} crashed, which is a bug in callboard. {details}", vaulted=True)
