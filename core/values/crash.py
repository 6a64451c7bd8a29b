"""A fault of callboard's own, in a few lines."""

from __future__ import annotations

import traceback

from .masking import mask


def describe_crash(error: BaseException, verbosity: int, what: str = "callboard") -> str:
    if verbosity >= 3:
        details = "".join(traceback.format_exception(error)).rstrip()
    else:
        frames = traceback.extract_tb(error.__traceback__)
        place = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
        details = f"{type(error).__name__}: {error}{place}\n-vvv shows more."
    return mask(f"{what} crashed, which is a bug in callboard. {details}", sensitive=True)
