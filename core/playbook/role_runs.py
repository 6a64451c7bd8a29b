"""Which uses of a role count as one run of it. A host skips a run that it has finished."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

from ..errors import VaultError
from ..runtime import vault_reads
from ..values.identity import identity_of
from ..vault import Vault, VaultValue


class RoleRuns:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._numbers = itertools.count(1)
        self._first: dict[Hashable, tuple[int, Any]] = {}
        self._by_values: defaultdict[Hashable, dict[Hashable, int]] = defaultdict(dict)

    def number(self, kind: Hashable, values: Any) -> int:
        """The same for uses of one `kind` with equal `values`. A vault is opened only if there are two to compare."""
        if kind not in self._first:
            self._first[kind] = next(self._numbers), values
            return self._first[kind][0]
        known = self._by_values[kind]
        if not known:
            number, first_values = self._first[kind]
            known[identity_of(self._comparable(first_values))] = number
        return known.setdefault(identity_of(self._comparable(values)), next(self._numbers))

    def _comparable(self, value: Any) -> Any:
        """As in Ansible, a vault value equals its plain text, and `1` equals `1.0` and `true`."""
        match value:
            case VaultValue():
                try:
                    with vault_reads.apart():
                        return self._vault.reveal(value)
                except VaultError:
                    return value  # The task that reads it reports this.
            case Mapping():
                return {key: self._comparable(item) for key, item in value.items()}
            case list() | tuple():
                return [self._comparable(item) for item in value]
            case bool():
                return int(value)
            case float() if value.is_integer():
                return int(value)
        return value
