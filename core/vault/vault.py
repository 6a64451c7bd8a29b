"""Opens vaulted files and values with the passwords known so far, and asks for another when none fits."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ..errors import CallboardError, UnansweredError, VaultError
from ..runtime import display, vault_reads
from ..runtime.current import current
from ..settings import Settings
from ..source import Origin
from ..values import masking
from .envelope import Envelope, is_encrypted
from .passwords import PasswordSource, password_files, prompted_ids, read_passwords

_LONGEST_PASSWORD = 1 << 16
_LARGEST_CACHED = 1 << 20  # bytes; larger envelopes are files to copy, and decrypting dwarfs finding their key


class VaultValue:
    """An inline `!vault` value. It never holds the plain text: `Vault.reveal` gives that."""

    __slots__ = ("envelope", "origin")

    def __init__(self, envelope: bytes, origin: Origin | None = None) -> None:
        self.envelope = envelope
        self.origin = origin

    def __repr__(self) -> str:
        return "<vaulted value>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VaultValue) and other.envelope == self.envelope

    def __hash__(self) -> int:
        return hash(self.envelope)


class VaultLockedError(VaultError):
    """A password would have to be asked for, on a thread that may not wait for a person."""


class VaultUnansweredError(VaultError, UnansweredError):
    pass


class Vault:
    """`ask(vault_id, envelope)` returns a password that opens the envelope, or raises UnansweredError."""

    def __init__(self, settings: Settings, ask: Callable[[str, bytes], bytes] | None = None) -> None:
        self.ask = ask
        self.secrets: list[tuple[str, bytes]] = []
        self._settings = settings
        self._default_id = settings.vault_identity
        self._opened: dict[bytes, bytes] = {}
        self._locks: dict[bytes, threading.Lock] = {}
        self._misses: set[tuple[bytes, bytes]] = set()  # (signature, password): each try costs milliseconds

    def read_password_files(self) -> None:
        """Learn the passwords of all files and scripts. Those that give none are reported together."""
        files = password_files(self._settings)
        problems = [problem for problem in map(self._learn_from, files) if problem]
        if self.secrets or prompted_ids(self._settings):
            for problem in problems:
                display.warn(problem)
        elif files:
            raise VaultError("\n".join(problems))

    def remember(self, vault_id: str, password: bytes) -> None:
        if (vault_id, password) not in self.secrets:
            self.secrets.append((vault_id, password))
            masking.add_sensitive(password.decode(errors="surrogateescape"))

    def note_if_password(self, content: bytes) -> None:
        """To read a vault's password, as from its file, is as good as to read the vault."""
        if len(content) <= _LONGEST_PASSWORD and any(content.strip() == known.strip() for _, known in self.secrets):
            vault_reads.note()

    def decrypt(self, envelope: bytes, origin: Origin | None = None) -> bytes:
        vault_reads.note()
        if (plain := self._opened.get(envelope)) is not None:
            return plain
        parsed = Envelope.parse(envelope, origin)
        vault_id = parsed.vault_id or self._default_id
        plain = self._open_once(envelope, parsed, vault_id)
        if plain is None:
            self.remember(vault_id, self._ask(vault_id, envelope, origin))
            plain = self._open_once(envelope, parsed, vault_id)
        if plain is None:
            raise VaultError(self._failure_message(origin), origin)
        return plain

    def reveal(self, value: VaultValue) -> str:
        text = self.decrypt(value.envelope, value.origin).decode(errors="surrogateescape")
        masking.add_sensitive(text)
        return text

    def _learn_from(self, source: PasswordSource) -> str:
        """Returns why the source gave no password, or nothing."""
        try:
            for content in read_passwords(source.path, source.vault_id):
                self.remember(source.vault_id, self._unwrapped(content, Origin(source.path)))
        except CallboardError as error:
            return f"There is no password for the vault id '{source.vault_id}': {error}"
        return ""

    def _unwrapped(self, content: bytes, origin: Origin) -> bytes:
        """A password file may itself be vaulted, under an earlier password."""
        if not is_encrypted(content):
            return content
        envelope = Envelope.parse(content, origin)
        plain = self._open_with_known(envelope, envelope.vault_id or self._default_id)
        if plain is None:
            raise VaultError(self._failure_message(origin))
        return plain.strip(b"\r\n")

    def _open_once(self, envelope: bytes, parsed: Envelope, vault_id: str) -> bytes | None:
        """Hundreds of hosts may want the same value at the same moment. One derives the key for all."""
        with self._locks.setdefault(parsed.signature, threading.Lock()):
            plain = self._opened.get(envelope)
            if plain is None:
                plain = self._open_with_known(parsed, vault_id)
            if plain is not None and len(envelope) <= _LARGEST_CACHED:
                self._opened[envelope] = plain
            return plain

    def _open_with_known(self, envelope: Envelope, vault_id: str) -> bytes | None:
        for known_id, password in sorted(self.secrets, key=lambda secret: secret[0] != vault_id):
            if self._settings.vault_id_match and known_id != vault_id:
                continue
            if (envelope.signature, password) in self._misses:
                continue
            if (plain := envelope.open(password)) is not None:
                return plain
            self._misses.add((envelope.signature, password))
        return None

    def _ask(self, vault_id: str, envelope: bytes, origin: Origin | None) -> bytes:
        if self.ask is None:
            raise VaultError(self._failure_message(origin), origin, "Give the password with --vault-password-file.")
        if not current.may_wait:
            raise VaultLockedError(self._failure_message(origin), origin)
        try:
            return self.ask(vault_id, envelope)
        except UnansweredError as error:
            raise VaultUnansweredError(self._failure_message(origin), origin, str(error)) from None

    def _failure_message(self, origin: Origin | None) -> str:
        place = f" for {origin}" if origin else ""
        if self.secrets:
            return f"Decryption failed{place}: none of the vault passwords fits."
        return f"A password is needed{place}: no vault secrets found."
