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
    combined = {**low, **high}
    if len(combined) == len(low) + len(high):
        return combined
    if low == high:  # As in Ansible, the lists of two equal mappings are not merged.
        return dict(high)
    # A dict keeps its first key, but the key from `high` has the right origin.
    contested = {key: key for key in high if key in low}
    if recursive or list_merge != "replace":
        for key in contested:
            combined[key] = _combine_values(low[key], high[key], recursive, list_merge)
    return {contested.get(key, key): value for key, value in combined.items()}


def _combine_values(low: Any, high: Any, recursive: bool, list_merge: str) -> Any:
    match low, high:
        case list(), list():
            return LIST_MERGES[list_merge](low, high)
        case Mapping(), Mapping() if recursive:
            return combine(low, high, recursive, list_merge)
    return high
