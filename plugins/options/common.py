"""Parameters that many specs have."""

from __future__ import annotations

from .conversions import LENIENT_BOOL
from .spec import Parameter

TEXT = Parameter()
RAW = Parameter("raw")
OFF = Parameter("bool", default=False)
ON = Parameter("bool", default=True)
LENIENT_OFF = Parameter(LENIENT_BOOL, default=False)
LENIENT_ON = Parameter(LENIENT_BOOL, default=True)
