"""Shares the screen's rows out among the summary, the list and the detail."""

from __future__ import annotations

from typing import NamedTuple

BAR_ROWS = 4  # the header and the key bar
FRAME_ROWS = 2
SMALLEST_DETAIL = 5  # with its frame, like the next
_SMALLEST_LIST = 5
_DETAILS_SHARE = 0.5  # at most, while the list wants the rows too


class Heights(NamedTuple):
    summary: int
    list: int
    detail: int


def summary_rows(total: int, listed: int) -> int:
    """How many lines the summary may have."""
    for_list = min(listed + FRAME_ROWS, max(_SMALLEST_LIST, total // 3))
    return max(1, total - for_list - FRAME_ROWS)


def share_rows(total: int, summary: int, listed: int, detail: int, *, list_first: bool) -> Heights:
    """From the lines that each has. Rows that none needs go to the detail."""
    top = summary + FRAME_ROWS if summary else 0
    rest = max(1, total - top)
    wanted = max(1, listed) + FRAME_ROWS
    if top:  # then the detail is the first to go
        return Heights(top, wanted, rest - wanted) if rest - wanted >= SMALLEST_DETAIL else Heights(top, rest, 0)
    needed = 0 if list_first else min(detail + FRAME_ROWS, int(total * _DETAILS_SHARE))
    lower = max(SMALLEST_DETAIL, needed, rest - max(wanted, _SMALLEST_LIST))
    return Heights(0, max(1, rest - lower), lower)
