"""The `password` lookup: make a password once, and keep it in a file."""

from __future__ import annotations

import fcntl
import os
import random
import string
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...core.errors import TemplateError
from ...core.runtime.current import current
from ...core.templating.lookup_context import LookupContext
from ...core.values.key_values import parse_key_values
from ..filter.secrets import hash_password, new_salt, usual_ident
from .common import Options, refuse_unknown, text_term, whole_number

_OPTIONS = ("length", "encrypt", "chars", "ident", "seed")
_USUAL_CHARACTERS = ["ascii_letters", "digits", ".,:-_"]


def password(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    passwords = []
    for term in map(text_term, terms):
        name, inline = _split_term(term)
        path = context.templar.loader.absolute(os.path.expandvars(name))
        if path == os.devnull:
            passwords.append(_settle({}, options | inline))
            continue
        with _locked(os.path.dirname(path)):
            stored = _load(path, context)
            record = dict(stored)
            passwords.append(_settle(record, options | inline))
            if record != stored:
                _save(path, record)
    return passwords


def _split_term(term: str) -> tuple[str, Options]:
    name, _, rest = term.partition(" ")
    inline = parse_key_values(rest)
    if (more := inline.pop("_raw_params", None)) is not None:  # the path has spaces in it
        name = f"{name} {more}"
        if not term.startswith(name):
            raise TemplateError("Unrecognized value after key=value parameters given to password lookup")
    refuse_unknown(inline, _OPTIONS)
    if groups := inline.get("chars"):  # here, a doubled comma stands for a comma
        inline["chars"] = [","] * (",," in groups) + groups.split(",")
    return name, inline


def _settle(record: dict[str, str], options: Options) -> str:
    """Fill in what the record lacks, and return the password or its hash."""
    if "password" not in record:
        record["password"] = _generate(options)
    if not (scheme := options.get("encrypt")):
        return record["password"]
    if "salt" not in record:
        record["salt"] = new_salt(scheme)
    if ident := record.get("ident") or options.get("ident") or usual_ident(scheme):
        if options.get("ident") not in (None, ident):
            raise TemplateError(
                f"The ident parameter provided ({options['ident']}) does not match the stored one ({ident})."
            )
        record["ident"] = ident
    return hash_password(record["password"], scheme, salt=record["salt"], ident=ident)


def _generate(options: Options) -> str:
    groups = options.get("chars") or _USUAL_CHARACTERS
    if isinstance(groups, str):
        groups = [group.strip() for group in groups.split(",")]
    characters = "".join(str(getattr(string, str(group), group)) for group in groups).replace('"', "").replace("'", "")
    seed = options.get("seed")
    source = random.SystemRandom() if seed is None else random.Random(str(seed))
    return "".join(source.choice(characters) for _ in range(whole_number(options, "length", 20)))


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    """Hosts ask at the same time, from threads and processes, and must all get the one password."""
    if not os.path.isdir(folder):
        if not os.path.isdir(parent := os.path.dirname(folder)):
            with _locked(parent):
                pass
        os.makedirs(folder, 0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                current.cancellation.sleep(0.005)
            except OSError:  # a file system without locks
                break
        yield
    finally:
        os.close(descriptor)


def _load(path: str, context: LookupContext) -> dict[str, str]:
    if not os.path.exists(path):
        return {}
    text = context.templar.loader.read_bytes(path, decrypt=False).decode("utf-8", "surrogateescape").rstrip()
    secret, salted, rest = text.rpartition(" salt=")
    if not salted:
        return {"password": text}
    salt, _, ident = rest.partition(" ident=")
    return {"password": secret, "salt": salt} | ({"ident": ident} if ident else {})


def _save(path: str, record: dict[str, str]) -> None:
    line = record["password"] + "".join(f" {key}={record[key]}" for key in ("salt", "ident") if key in record)
    target = os.path.realpath(path)
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(target), delete=False) as file:  # made with mode 0600
        file.write(f"{line}\n".encode("utf-8", "surrogateescape"))
    os.replace(file.name, target)
