"""The vault passwords that were typed, by vault id."""

from __future__ import annotations

from collections.abc import Callable


class Keyring:
    def __init__(self, opens: Callable[[bytes, str], bool], *, match_ids: bool = False) -> None:
        self._opens = opens
        self._match_ids = match_ids
        self._passwords: list[tuple[str, str]] = []
        self._unchecked: set[tuple[str, str]] = set()  # typed for -J, before any vault was in view
        self._verdicts: dict[tuple[bytes, str], bool] = {}  # deriving a key is slow, and many hosts bring one vault

    def find(self, vault_id: str, envelope: bytes | None) -> str | None:
        for entry in self._passwords:
            known_id, password = entry
            if envelope is None:
                if known_id == vault_id:
                    return password
            elif (known_id == vault_id or not self._match_ids) and self.opens(envelope, password):
                self._unchecked.discard(entry)
                return password
        return None

    def offer(self, vault_id: str, password: str, envelopes: set[bytes | None]) -> bool:
        """Keep the password if it opens any of these vaults, or if there is none to try it on."""
        if envelopes == {None}:
            self._unchecked.add((vault_id, password))
        elif not any(envelope and self.opens(envelope, password) for envelope in envelopes):
            return False
        else:
            self._unchecked = {entry for entry in self._unchecked if entry[0] != vault_id}
        self._passwords.insert(0, (vault_id, password))
        return True

    def in_doubt(self, vault_id: str) -> bool:
        """Whether a password was typed ahead for this id, and has opened nothing."""
        return any(known_id == vault_id for known_id, _ in self._unchecked)

    def opens(self, envelope: bytes, password: str) -> bool:
        if (envelope, password) not in self._verdicts:
            self._verdicts[envelope, password] = self._opens(envelope, password)
        return self._verdicts[envelope, password]
