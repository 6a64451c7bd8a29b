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

from msgspec import Struct

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.runtime.current import current
from ...core.templating.lookup_context import LookupContext
from ...core.values.key_values import parse_key_values
from ..filter.secrets import hash_password, new_salt, usual_ident
from ..options.spec import Parameter
from .common import Options, check_inline, comma_list, lookup_spec, text_term

_SPEC = lookup_spec(
    length=Parameter("int", default=20),
    chars=Parameter(comma_list, default=("ascii_letters", "digits", ".,:-_")),
    seed=Parameter(no_log=True),
    encrypt=Parameter("raw"),
    ident=Parameter(),
)
_NAMED_CHARACTERS = {name: value for name, value in vars(string).items() if isinstance(value, str) and name[0] != "_"}
_SECONDS_BETWEEN_TRIES = 0.005


class _Entry(Struct, frozen=True):
    """What a password's file holds: `PASSWORD[ salt=SALT[ ident=IDENT]]`."""

    password: str
    salt: str | None = None
    ident: str | None = None

    @classmethod
    def from_line(cls, line: str) -> _Entry:
        password, salted, rest = line.rpartition(" salt=")
        if not salted:
            return cls(line)
        salt, _, ident = rest.partition(" ident=")
        return cls(password, salt, ident or None)

    def line(self) -> str:
        line = self.password
        if self.salt is not None:
            line += f" salt={self.salt}"
        if self.ident:
            line += f" ident={self.ident}"
        return line


def password(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    passwords = []
    for term in map(text_term, terms):
        name, inline = _split_term(term)
        wanted = _SPEC.parse(inline or options)
        if inline and (ignored := sorted(options.keys() & _SPEC.names)):
            display.warn(
                f"The password lookup ignores the keywords {', '.join(ignored)}, as Ansible does when the path is "
                "followed by key=value options. Give all options in the same way."
            )
        path = context.templar.loader.absolute(os.path.expandvars(name))
        if path == os.devnull:
            passwords.append(_result(_completed(None, wanted), wanted))
        else:
            passwords.append(_kept_password(path, wanted, context))
    return passwords


def _kept_password(path: str, wanted: Options, context: LookupContext) -> str:
    with _locked(os.path.dirname(path)):
        stored = _load(path, context)
        entry = _completed(stored, wanted)
        result = _result(entry, wanted)  # first, so that a scheme that does not exist leaves no salt behind
        if entry != stored:
            _save(path, entry)
    return result


def _split_term(term: str) -> tuple[str, Options]:
    """The path, which may have spaces in it, and the options that follow it."""
    first_word, _, rest = term.partition(" ")
    inline = parse_key_values(rest)
    path = first_word
    if "_raw_params" in inline:
        path += " " + inline.pop("_raw_params")
    if not term.startswith(path):
        raise TemplateError(f"The options after the path '{first_word}' are followed by a word that is not key=value.")
    check_inline(inline, _SPEC)
    if "chars" in inline:
        groups = inline["chars"].split(",")
        if ",," in inline["chars"]:  # stands for a comma, whose place among the characters matters with a seed
            groups.insert(0, ",")
        inline["chars"] = groups
    return path, inline


def _completed(stored: _Entry | None, wanted: Options) -> _Entry:
    """What is stored, with whatever it lacks for this request."""
    entry = stored or _Entry(_generate(wanted))
    if entry.ident and wanted["ident"] and entry.ident != wanted["ident"]:
        raise TemplateError(f"The password's file has ident={entry.ident}, so ident cannot be {wanted['ident']}.")
    scheme = wanted["encrypt"]
    if not scheme:
        return entry
    salt = new_salt(scheme) if entry.salt is None else entry.salt
    return _Entry(entry.password, salt, entry.ident or wanted["ident"] or usual_ident(scheme))


def _result(entry: _Entry, wanted: Options) -> str:
    if wanted["encrypt"]:
        return hash_password(entry.password, wanted["encrypt"], salt=entry.salt, ident=entry.ident)
    return entry.password


def _generate(wanted: Options) -> str:
    listed = "".join(_NAMED_CHARACTERS.get(group, group) for group in map(str, wanted["chars"]))
    alphabet = [character for character in listed if character not in "'\""]
    if not alphabet:
        raise TemplateError("The option 'chars' gives no characters to make a password of.")
    source = random.SystemRandom() if wanted["seed"] is None else random.Random(wanted["seed"])
    return "".join(source.choice(alphabet) for _ in range(wanted["length"]))


@contextmanager
def _locked(directory: str) -> Iterator[None]:
    """Hosts ask at the same time, from threads and processes, and must all get the one password."""
    _make_private_directories(directory)
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                current.cancellation.sleep(_SECONDS_BETWEEN_TRIES)
            except OSError:  # a file system without locks
                break
        yield
    finally:
        os.close(descriptor)


def _make_private_directories(directory: str) -> None:
    """`os.makedirs` alone gives its mode only to the last one."""
    if not os.path.isdir(directory):
        _make_private_directories(os.path.dirname(directory))
        os.makedirs(directory, 0o700, exist_ok=True)


def _load(path: str, context: LookupContext) -> _Entry | None:
    if not os.path.exists(path):
        return None
    data = context.templar.loader.read_bytes(path, decrypt=False)
    return _Entry.from_line(data.decode("utf-8", "surrogateescape").rstrip())


def _save(path: str, entry: _Entry) -> None:
    target = os.path.realpath(path)
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(target), delete=False) as file:  # made with mode 0600
        file.write(f"{entry.line()}\n".encode("utf-8", "surrogateescape"))
    os.replace(file.name, target)
