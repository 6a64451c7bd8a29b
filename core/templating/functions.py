"""The functions that any template can call, besides Jinja's own."""

from __future__ import annotations

from datetime import UTC, datetime

from ..runtime import rehearsal
from .lookups import lookup, query
from .markers import Undefined


def now(utc: bool = False, fmt: str | None = None) -> datetime | str:
    """The result has no time zone, so that it can be compared with that of `to_datetime`."""
    rehearsal.refuse()
    moment = datetime.now(UTC if utc else None).replace(tzinfo=None)
    return moment.strftime(fmt) if fmt else moment


def undef(hint: str | None = None) -> Undefined:
    """The default of a variable that must be set elsewhere."""
    return Undefined(hint or "Mandatory variable has not been overridden: its default is `undef()`")


FUNCTIONS = {
    "lookup": lookup,
    "now": now,
    "q": query,
    "query": query,
    "range": range,  # the sandbox's own refuses a long one
    "undef": undef,
}
