"""Fuzzy search. Textual's tries every way that a name could match, which is too slow for thousands of hosts."""

from __future__ import annotations

import re


def match(query: str, name: str) -> list[int] | None:
    """Where the query's letters are in the name, in order. None if they are not all there."""
    query, name = re.sub(r"\s", "", query.lower()), name.lower()
    if (start := name.find(query)) >= 0:
        return list(range(start, start + len(query)))
    places: list[int] = []
    for letter in query:
        if (place := name.find(letter, places[-1] + 1 if places else 0)) < 0:
            return None
        places.append(place)
    return places


def distance(places: list[int], name: str) -> tuple[int, int]:
    """Less for letters that stand together, and then for a short name."""
    return (places[-1] - places[0], len(name)) if places else (0, 0)
