"""A run's events on disk, as JSON Lines. docs/journal.md describes the format, which is a lasting promise."""

from .directory import RunRecord, find_run, is_being_written, list_runs, previous_run, record_of
from .reader import read_events
from .results import ResultStore
from .writer import JournalWriter

__all__ = [
    "JournalWriter",
    "ResultStore",
    "RunRecord",
    "find_run",
    "is_being_written",
    "list_runs",
    "previous_run",
    "read_events",
    "record_of",
]
