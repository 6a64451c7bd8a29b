"""Passwords from files, scripts and standard input."""

from __future__ import annotations

import os
import sys

from ..errors import CallboardError, MissingFileError, ParseError
from ..runtime.subprocesses import run_program

_UNKNOWN_VAULT_ID = 2  # a client script's exit status


def read_password_file(path: str) -> bytes:
    """The password in a file, or printed by an executable, or on standard input if the path is "-"."""
    return read_passwords(path)[0]


def read_passwords(path: str, vault_id: str | None = None) -> list[bytes]:
    """The password as it was meant, then as it was saved, if a byte order mark or UTF-16 makes those differ.

    Ansible takes the bytes as they are, so data that it encrypted with such a file needs the second.
    """
    what = "password" if vault_id is None else "vault password"
    if path == "-":
        saved = sys.stdin.buffer.read().strip(b"\r\n")
        meant = saved
    elif os.path.isfile(path := os.path.abspath(os.path.expanduser(os.path.expandvars(path)))) and _is_script(path):
        meant = saved = _run_script(path, vault_id, what).strip(b"\r\n")
    else:
        content = _read_file(path, what)
        meant, saved = _as_utf8(content, path).strip(), content.strip()
    if not meant:
        raise CallboardError(f"Invalid {what} was provided from file ({path}): it is empty.")
    return list(dict.fromkeys([meant, saved]))


def _is_script(path: str) -> bool:
    return bool(os.stat(path).st_mode & 0o111)


def _read_file(path: str, what: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise MissingFileError(f"The {what} file {path} was not found") from None
    except OSError as error:
        raise CallboardError(f"Could not read the {what} file {path}: {error.strerror}.") from None


def _as_utf8(content: bytes, path: str) -> bytes:
    from ..values.decoding import decode_text

    try:
        return decode_text(content, path).encode()
    except ParseError:  # a password may be any bytes
        return content


def _run_script(path: str, vault_id: str | None, what: str) -> bytes:
    is_client = vault_id is not None and os.path.splitext(path)[0].endswith("-client")
    command = [path, "--vault-id", vault_id] if is_client and vault_id else [path]
    try:
        finished = run_program(command, interactive=True)
    except OSError as error:
        hint = "If this is not a script, remove the executable bit from the file."
        raise CallboardError(f"Problem running {what} script {path}: {error.strerror}.", hint=hint) from None
    if is_client and finished.returncode == _UNKNOWN_VAULT_ID:
        raise CallboardError(f"Vault password client script {path} did not find a secret for vault-id={vault_id}.")
    if finished.returncode:
        raise CallboardError(f"The {what} script {path} returned non-zero ({finished.returncode}).")
    return finished.stdout
