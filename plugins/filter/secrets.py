"""Password hashes, and vault encryption."""

from __future__ import annotations

import random
import string
import warnings
from typing import Any

from ...core.errors import TemplateError
from ...core.templating.values import vaulted_text
from ...core.values import masking
from ...core.values.convert import type_name
from ...core.vault.envelope import Envelope, encrypt, is_encrypted
from .text import as_bytes, as_text

_SCHEMES = {"md5": "md5_crypt", "blowfish": "bcrypt", "sha256": "sha256_crypt", "sha512": "sha512_crypt"}
_SALT_SIZES = {"md5_crypt": 8, "bcrypt": 22, "sha256_crypt": 16, "sha512_crypt": 16}
_ROUNDS = {"bcrypt": 12, "sha256_crypt": 535_000, "sha512_crypt": 656_000}
_SALT_CHARACTERS = string.ascii_letters + string.digits + "./"


def _handler(scheme: str) -> Any:
    with warnings.catch_warnings():  # passlib imports the deprecated `crypt`
        warnings.simplefilter("ignore", DeprecationWarning)
        from passlib.registry import get_crypt_handler

        try:
            return get_crypt_handler(scheme)
        except KeyError:
            raise TemplateError(f"passlib does not support '{scheme}' algorithm") from None


def new_salt(scheme: str) -> str:
    return "".join(random.SystemRandom().choice(_SALT_CHARACTERS) for _ in range(_SALT_SIZES.get(scheme, 8)))


def usual_ident(scheme: str) -> str | None:
    return "2b" if scheme == "bcrypt" else None


def hash_password(
    secret: Any, scheme: str, salt: Any = None, salt_size: Any = None, rounds: Any = None, ident: Any = None
) -> str:
    """Hash by a scheme under passlib's name for it. `vars_prompt` with `encrypt` does the same."""
    handler = _handler(scheme)
    if salt_size is not None and not isinstance(salt_size, int):
        raise TemplateError("salt_size must be an integer")
    if salt:
        salt = as_bytes(salt) if isinstance(getattr(handler, "salt_chars", ""), bytes) else as_text(salt)
        if scheme == "bcrypt":
            from passlib.utils.binary import bcrypt64

            salt = bcrypt64.repair_unused(salt)  # type: ignore[no-untyped-call]
    settings = {
        "salt": salt,
        "salt_size": salt_size,
        "rounds": rounds or _ROUNDS.get(scheme),
        "ident": (ident or usual_ident(scheme)) if scheme == "bcrypt" else None,
    }
    try:
        return str(handler.using(**{name: value for name, value in settings.items() if value}).hash(secret))
    except ValueError as error:
        raise TemplateError(f"Could not hash the secret: {error}") from error


def password_hash(
    password: Any,
    hashtype: str = "sha512",
    salt: Any = None,
    salt_size: Any = None,
    rounds: Any = None,
    ident: Any = None,
) -> str:
    scheme = _SCHEMES.get(hashtype, hashtype)
    if scheme not in _SALT_SIZES:
        raise TemplateError(f"{hashtype} is not in the list of supported passlib algorithms: {', '.join(_SCHEMES)}")
    return hash_password(password, scheme, salt, salt_size, rounds, ident)


def _need_text(**values: Any) -> None:
    for name, value in values.items():
        if not isinstance(value, str | bytes):
            raise TemplateError(f"The {name} must be a string, not a value of type '{type_name(value)}'.")


def vault(data: Any, secret: Any, salt: Any = None, vault_id: str = "filter_default", wrap_object: bool = False) -> str:
    _need_text(secret=secret, data=data)
    envelope = encrypt(as_bytes(data), as_bytes(secret), vault_id, salt=None if salt is None else as_bytes(salt))
    return vaulted_text(as_text(data), envelope) if wrap_object else envelope.decode()


def unvault(vault: Any, secret: Any, vault_id: str = "filter_default") -> str:
    _need_text(secret=secret, vault=vault)
    if not is_encrypted(as_bytes(vault)):
        return as_text(vault)
    if (opened := Envelope.parse(as_bytes(vault)).open(as_bytes(secret))) is None:
        raise TemplateError("Unable to decrypt: Decryption failed (no vault secrets were found that could decrypt).")
    masking.add_vaulted(text := as_text(opened))
    return text
