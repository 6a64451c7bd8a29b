"""Variables as a stack of sources. Nothing is merged ahead, so each value keeps its source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from ..runtime import vault_reads
from ..runtime.sharing import Shared
from .merge import combine


class Layer(Shared):
    def __init__(self, label: str, values: Mapping[str, Any], *, is_merged: bool = False) -> None:
        super().__init__()
        self.is_merged = is_merged  # set for a layer that may come twice under `hash_behaviour = merge`
        self.label = label
        self.values = values


class Variables(Mapping[str, Any]):
    """Values as written. `sources` run from the highest precedence to the lowest."""

    __slots__ = ("_merge", "sources")

    def __init__(self, sources: list[Mapping[str, Any]], merge: bool) -> None:
        self.sources = sources
        self._merge = merge

    def __getitem__(self, name: str) -> Any:
        for source in self.sources:
            if name in source:
                value = source[name]
                if name in vault_reads.names:
                    self._note_vault_read(source, value)
                return self._merged(name) if self._merge and isinstance(value, dict) else value
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        for source in self.sources:  # noqa: SIM110  # the hottest loop of a run; a generator doubles its cost
            if name in source:
                return True
        return False

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(chain.from_iterable(reversed(self.sources))))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def between(self, above: list[Mapping[str, Any]], below: list[Mapping[str, Any]]) -> Variables:
        """With more sources. Those above replace a value outright, whatever `hash_behaviour` is."""
        if self._merge and above:
            return Variables([*above, self, *below], False)
        return Variables([*above, *self.sources, *below], self._merge)

    def _note_vault_read(self, source: Mapping[str, Any], value: Any) -> None:
        if self._merge or vault_reads.Unvaulted not in (type(source), type(value)):
            vault_reads.note()

    def _merged(self, name: str) -> Any:
        result: Mapping[str, Any] = {}
        for source in reversed(self.sources):
            if name in source:
                result = combine(result, {name: source[name]}, True)
        return result[name]


def flatten(label: str, layers: Sequence[Layer], merge: bool) -> Layer:
    """Many layers as one, for speed."""
    values: dict[str, Any] = {}
    for layer in layers:
        if merge:
            values = combine(values, layer.values, True)
        else:
            values.update(layer.values)
    return Layer(label, values)


def without_repeats(layers: list[Layer]) -> tuple[Layer, ...]:
    """Each layer that has values, at its highest place. A merged one keeps its lowest too, which orders the keys."""
    highest = {layer: place for place, layer in enumerate(layers) if layer.values}
    lowest = {layer: place for place, layer in reversed(list(enumerate(layers))) if layer.is_merged and layer.values}
    return tuple(layers[place] for place in sorted({*highest.values(), *lowest.values()}))
