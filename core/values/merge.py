"""Merging dictionaries, for `hash_behaviour`, the `combine` filter and gathered facts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

LIST_MERGES: dict[str, Callable[[list[Any], list[Any]], list[Any]]] = {
    "replace": lambda old, new: new,
    "keep": lambda old, new: old,
    "append": lambda old, new: old + new,
    "prepend": lambda old, new: new + old,
    "append_rp": lambda old, new: [item for item in old if item not in new] + new,
    "prepend_rp": lambda old, new: new + [item for item in old if item not in new],
}


def combine(
    low: Mapping[Any, Any], high: Mapping[Any, Any], recursive: bool, list_merge: str = "replace"
) -> dict[Any, Any]:
    """`high` over `low`. With `recursive`, mappings under the same key are combined too."""
    if not low or low == high:  # As in Ansible, the lists of two equal mappings are not merged.
        return dict(high)
    combined = {**low, **high}
    if len(combined) == len(low) + len(high):
        return combined
    # A dict keeps its first key, but the winner's key has the right origin.
    winners = {key: key for key in high}
    combined = {winners.get(key, key): value for key, value in combined.items()}
    if not recursive and list_merge == "replace":
        return combined
    for key in high:
        if key not in low:
            continue
        old, new = low[key], high[key]
        if recursive and isinstance(old, Mapping) and isinstance(new, Mapping):
            combined[key] = combine(old, new, recursive, list_merge)
        elif isinstance(old, list) and isinstance(new, list):
            combined[key] = LIST_MERGES[list_merge](old, new)
    return combined
