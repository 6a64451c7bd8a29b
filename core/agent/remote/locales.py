"""What the start of a Python does about its locale, for the modules that run without such a start."""

from __future__ import annotations

import _locale  # `locale` is slow to load
import threading

_PLAIN = ("C", "POSIX")
_REPLACEMENTS = ("C.UTF-8", "C.utf8", "UTF-8")  # for a plain locale, in the order of PEP 538

_probing = threading.Lock()
_encodings: dict[str, str | None] = {}


def encoding_of(name: str) -> str | None:
    """None if the host lacks this locale. An agent is replaced when locales are added, so the answer is kept."""
    with _probing:
        if name not in _encodings:
            ours = _locale.setlocale(_locale.LC_CTYPE)
            try:
                _locale.setlocale(_locale.LC_CTYPE, name)
                _encodings[name] = _locale.nl_langinfo(_locale.CODESET)
            except (_locale.Error, ValueError):  # type: ignore[attr-defined]
                _encodings[name] = None
            _locale.setlocale(_locale.LC_CTYPE, ours)
        return _encodings[name]


def uses_utf8(environment: dict[str, str]) -> bool:
    """Whether a new Python would read and write text as UTF-8, which an agent always does."""
    name = _locale_of_characters(environment)
    return name in _PLAIN or encoding_of(name) in (None, "UTF-8")


def coerced(environment: dict[str, str]) -> dict[str, str]:
    """The environment once Python has started: it replaces a plain or missing locale, for its children too."""
    if environment.get("LC_ALL") or environment.get("PYTHONCOERCECLOCALE") == "0":
        return environment
    name = _locale_of_characters(environment)
    if name in _PLAIN or encoding_of(name) is None:
        for replacement in _REPLACEMENTS:
            if encoding_of(replacement):
                return {**environment, "LC_CTYPE": replacement}
    return environment


def _locale_of_characters(environment: dict[str, str]) -> str:
    return environment.get("LC_ALL") or environment.get("LC_CTYPE") or environment.get("LANG") or "C"
