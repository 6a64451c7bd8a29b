"""Ansible Vault's formats 1.1 and 1.2: AES-256 in counter mode, then an HMAC, written in hex twice over."""

from __future__ import annotations

import binascii
import os
from binascii import hexlify, unhexlify
from typing import NamedTuple

from ..errors import VaultError
from ..source import Origin

HEADER = b"$ANSIBLE_VAULT"
MISPLACED_HEADER = "A vaulted file must start with '$ANSIBLE_VAULT'. Remove the lines or spaces before it."
_CIPHER = b"AES256"
_KEY_ROUNDS = 10_000
_BLOCK = 16
_LINE_WIDTH = 80


class Envelope(NamedTuple):
    vault_id: str | None
    salt: bytes
    signature: bytes
    ciphertext: bytes

    @classmethod
    def parse(cls, data: bytes, origin: Origin | None = None) -> Envelope:
        header, _, body = data.lstrip().replace(b"\r", b"\n").partition(b"\n")
        fields = [field.strip() for field in header.split(b";")]
        if fields[0] != HEADER:
            raise VaultError("This is not vault encrypted data: it does not start with '$ANSIBLE_VAULT'.", origin)
        if len(fields) < 3:
            raise VaultError("Vault format error: the first line must look like '$ANSIBLE_VAULT;1.1;AES256'.", origin)
        if fields[2] != _CIPHER:
            hint = "An inline value must start with '!vault |', which keeps its line breaks."
            raise VaultError("Vault format error: the first line does not end in the cipher AES256.", origin, hint)
        try:
            inner = unhexlify(b"".join(body.split()))
            salt, signature, ciphertext = map(unhexlify, inner.split(b"\n", 2))
        except binascii.Error as error:
            raise VaultError(f"Vault format error: the encrypted text is damaged ({error}).", origin) from None
        except ValueError:
            raise VaultError("Vault format error: the encrypted text is cut short.", origin) from None
        if not ciphertext or len(ciphertext) % _BLOCK:
            raise VaultError("Vault format error: the encrypted text is cut short.", origin)
        vault_id = fields[3].decode(errors="replace") if len(fields) > 3 else None
        return cls(vault_id, salt, signature, ciphertext)

    def open(self, password: bytes) -> bytes | None:
        """The plain text, or None if the password is wrong."""
        import hmac

        cipher_key, signing_key, counter = _derive_keys(password, self.salt)
        if not hmac.compare_digest(_sign(signing_key, self.ciphertext), self.signature):
            return None
        padded = _apply_cipher(cipher_key, counter, self.ciphertext)
        return padded[: -padded[-1]]


def is_encrypted(data: bytes) -> bool:
    return data.startswith(HEADER)


def opens(envelope: bytes, password: bytes) -> bool:
    return Envelope.parse(envelope).open(password) is not None


def encrypt(data: bytes, password: bytes, vault_id: str | None = None, *, salt: bytes | None = None) -> bytes:
    if salt is None:
        salt = os.urandom(32)
    elif not salt:
        raise VaultError("The salt for encrypting may not be empty.")
    cipher_key, signing_key, counter = _derive_keys(password, salt)
    padding = _BLOCK - len(data) % _BLOCK
    ciphertext = _apply_cipher(cipher_key, counter, data + bytes([padding]) * padding)
    signature = _sign(signing_key, ciphertext)
    body = hexlify(b"\n".join(hexlify(part) for part in (salt, signature, ciphertext)))
    if vault_id and vault_id != "default":
        header = b";".join([HEADER, b"1.2", _CIPHER, vault_id.encode()])
    else:
        header = b";".join([HEADER, b"1.1", _CIPHER])
    lines = [body[start : start + _LINE_WIDTH] for start in range(0, len(body), _LINE_WIDTH)]
    return b"\n".join([header, *lines]) + b"\n"


def _derive_keys(password: bytes, salt: bytes) -> tuple[bytes, bytes, bytes]:
    import hashlib  # like hmac, it loads OpenSSL, which a run without a vault does not need

    keys = hashlib.pbkdf2_hmac("sha256", password, salt, _KEY_ROUNDS, 80)
    return keys[:32], keys[32:64], keys[64:]


def _sign(key: bytes, ciphertext: bytes) -> bytes:
    import hmac

    return hmac.digest(key, ciphertext, "sha256")


def _apply_cipher(key: bytes, counter: bytes, data: bytes) -> bytes:
    """In counter mode, encrypting and decrypting are the same operation."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    cipher = Cipher(algorithms.AES(key), modes.CTR(counter)).encryptor()
    return cipher.update(data) + cipher.finalize()
