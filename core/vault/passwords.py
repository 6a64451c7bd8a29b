"""Passwords from files, scripts and standard input."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from ..errors import CallboardError, MissingFileError, ParseError
from ..runtime.subprocesses import run_program
from ..settings import Settings
from ..values.decoding import decode_text

_UNKNOWN_VAULT_ID = 2  # a client script's exit status


class PasswordSource(NamedTuple):
    vault_id: str
    path: str  # a file, a script, "-" or "prompt"

    @property
    def is_prompt(self) -> bool:
        return self.path == "prompt"


def password_files(settings: Settings) -> list[PasswordSource]:
    return [source for source in _configured_sources(settings) if not source.is_prompt]


def prompted_ids(settings: Settings) -> list[str]:
    """The vault ids whose passwords are to be typed before the run."""
    return [source.vault_id for source in _configured_sources(settings) if source.is_prompt]


def _configured_sources(settings: Settings) -> list[PasswordSource]:
    """In the order in which their passwords are tried. A `--vault-id` is `ID@PATH`, or just `PATH`."""
    default_id = settings.vault_identity
    sources = []
    for entry in settings.vault_ids:
        vault_id, path = entry.split("@", 1) if "@" in entry else ("", entry)
        sources.append(PasswordSource(vault_id or default_id, path))
    sources += [PasswordSource(default_id, path) for path in settings.vault_password_files]
    if settings.ask_vault_pass:
        sources.append(PasswordSource(default_id, "prompt"))
    return sources


def read_password_file(path: str) -> bytes:
    """The password in a file, or printed by an executable, or on standard input if the path is "-"."""
    return read_passwords(path)[0]


def read_passwords(path: str, vault_id: str | None = None) -> list[bytes]:
    """The password as it was meant, then as it was saved, if a byte order mark or UTF-16 makes those differ.

    Ansible takes the bytes as they are, so data that it encrypted with such a file needs the second.
    """
    what = "password" if vault_id is None else "vault password"
    if path != "-":
        path = os.path.abspath(os.path.expanduser(os.path.expandvars(path)))
    if path == "-":
        meant = saved = sys.stdin.buffer.read().strip(b"\r\n")
    elif _is_script(path):
        meant = saved = _run_script(path, vault_id, what).strip(b"\r\n")
    else:
        content = _read_file(path, what)
        meant, saved = _as_utf8(content, path).strip(), content.strip()
    if not meant:
        raise CallboardError(f"The {what} from {path} is empty.")
    return list(dict.fromkeys([meant, saved]))


def _is_script(path: str) -> bool:
    return os.path.isfile(path) and bool(os.stat(path).st_mode & 0o111)


def _read_file(path: str, what: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise MissingFileError(f"The {what} file {path} was not found.") from None
    except OSError as error:
        raise CallboardError(f"Could not read the {what} file {path}: {error.strerror}.") from None


def _as_utf8(content: bytes, path: str) -> bytes:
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
        hint = "Its executable bit makes it a script. If it holds the password itself, run `chmod -x` on it."
        raise CallboardError(f"Could not run the {what} script {path}: {error.strerror}.", hint=hint) from None
    if is_client and finished.returncode == _UNKNOWN_VAULT_ID:
        raise CallboardError(f"The script {path} did not find a secret for the vault id '{vault_id}'.")
    if finished.returncode:
        raise CallboardError(f"The {what} script {path} returned non-zero ({finished.returncode}).")
    return finished.stdout
