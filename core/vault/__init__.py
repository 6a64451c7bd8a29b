"""Ansible Vault: its format, its passwords, and values that are decrypted when first read."""

from .envelope import encrypt, is_encrypted, opens
from .passwords import prompted_ids, read_password_file
from .vault import Vault, VaultLockedError, VaultValue

__all__ = [
    "Vault",
    "VaultLockedError",
    "VaultValue",
    "encrypt",
    "is_encrypted",
    "opens",
    "prompted_ids",
    "read_password_file",
]
