"""Password hashes, and vault encryption."""

from __future__ import annotations

import random
import string
from typing import Any, NamedTuple

from passlib.registry import get_crypt_handler
from passlib.utils.binary import bcrypt64

from ...core.errors import TemplateError
from ...core.runtime import vault_reads
from ...core.templating.values import vaulted_text
from ...core.values import masking
from ...core.values.convert import type_name
from ...core.vault.envelope import Envelope, encrypt, is_encrypted
from .text import as_bytes, as_text


class _Scheme(NamedTuple):
    """A way of hashing, with the defaults that make our hashes equal Ansible's."""

    short_name: str = ""
    salt_length: int = 8
    rounds: int | None = None
    ident: str | None = None  # only a scheme that has a default takes one


# By passlib's name. The filter takes only these, and the `password` lookup any that passlib has.
_SCHEMES = {
    "bcrypt": _Scheme("blowfish", salt_length=22, rounds=12, ident="2b"),
    "md5_crypt": _Scheme("md5"),
    "sha256_crypt": _Scheme("sha256", salt_length=16, rounds=535_000),
    "sha512_crypt": _Scheme("sha512", salt_length=16, rounds=656_000),
}
_OTHER_SCHEME = _Scheme()
_SALT_CHARACTERS = string.ascii_letters + string.digits + "./"


def new_salt(scheme: str) -> str:
    length = _SCHEMES.get(scheme, _OTHER_SCHEME).salt_length
    return "".join(random.SystemRandom().choices(_SALT_CHARACTERS, k=length))


def usual_ident(scheme: str) -> str | None:
    return _SCHEMES.get(scheme, _OTHER_SCHEME).ident


def hash_password(
    secret: Any, scheme: str, salt: Any = None, salt_size: Any = None, rounds: Any = None, ident: Any = None
) -> str:
    """Hash by a scheme under passlib's name for it."""
    hasher = get_crypt_handler(scheme, None)
    if hasher is None:
        raise TemplateError(f"passlib has no hashing scheme named '{scheme}'.")
    if not isinstance(salt_size, int | None):
        raise TemplateError(f"salt_size must be an integer, not {salt_size!r}.")
    defaults = _SCHEMES.get(scheme, _OTHER_SCHEME)
    settings = {}
    if rounds or defaults.rounds:
        settings["rounds"] = rounds or defaults.rounds
    if defaults.ident:
        settings["ident"] = ident or defaults.ident
    if salt_size:
        settings["salt_size"] = salt_size
    try:
        if salt:
            settings["salt"] = _salt_for(hasher, salt)
        return str(hasher.using(**settings).hash(secret))
    except ValueError as error:
        raise TemplateError(f"Could not hash the secret with {scheme}: {error}") from error


def _salt_for(hasher: Any, salt: Any) -> str | bytes:
    """A salt in the form that this one of passlib's hashers takes."""
    if hasher.name == "bcrypt":
        # Its last character holds four spare bits, and passlib warns unless they are zero.
        return as_text(bcrypt64.repair_unused(as_text(salt)))  # type: ignore[no-untyped-call]
    takes_bytes = isinstance(getattr(hasher, "salt_chars", None), bytes)
    return as_bytes(salt) if takes_bytes else as_text(salt)


def password_hash(
    password: Any,
    hashtype: str = "sha512",
    salt: Any = None,
    salt_size: Any = None,
    rounds: Any = None,
    ident: Any = None,
) -> str:
    _need_text(hashtype=hashtype)
    for name, scheme in _SCHEMES.items():
        if hashtype in (name, scheme.short_name):
            return hash_password(password, name, salt=salt, salt_size=salt_size, rounds=rounds, ident=ident)
    known = ", ".join(scheme.short_name for scheme in _SCHEMES.values())
    raise TemplateError(f"The hash type {hashtype} is not in the list of supported passlib algorithms ({known}).")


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
    opened = Envelope.parse(as_bytes(vault)).open(as_bytes(secret))
    if opened is None:
        raise TemplateError("Decryption failed: the secret does not open this vault.")
    text = as_text(opened)
    vault_reads.note()
    masking.add_sensitive(text)
    return text
