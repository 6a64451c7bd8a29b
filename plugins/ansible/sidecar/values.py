"""Translates data, and the trust that it carries, between callboard's types and Ansible's."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from ansible.errors import AnsibleError
from ansible.parsing.vault import EncryptedString, VaultHelper
from ansible.template import is_trusted_as_template, trust_as_template

from ....core.errors import CallboardError
from ....core.source import SourceStr, trusted
from ....core.vault import VaultValue
from .fork import ask
from .messages import MappingHandle

_SCALARS = frozenset({str, int, float, bool, type(None)})


def to_ansible(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, SourceStr):
        return trust_as_template(str(value))
    if isinstance(value, dict):
        return {str(key) if isinstance(key, str) else key: to_ansible(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_ansible(item) for item in value]
    if isinstance(value, VaultValue):
        return EncryptedString(ciphertext=value.envelope.decode())
    return SharedMapping(value.number) if isinstance(value, MappingHandle) else value


def task_variables(variables: dict[str, Any]) -> dict[str, Any]:
    converted = to_ansible(variables)
    return {**converted, "vars": converted}


def from_ansible(value: Any, *, keep_trust: bool = False, keep_encrypted: bool = False) -> Any:
    """Plain data. With `keep_trust`, text that Ansible would render stays a template; a host's text is never such."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, EncryptedString):
        if keep_encrypted:
            return VaultValue(VaultHelper.get_ciphertext(value, with_tags=False).encode())
        value = str(value)
    if isinstance(value, str):
        text = "".join(value)
        return trusted(text) if keep_trust and is_trusted_as_template(value) else text
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    for kind in (datetime.datetime, datetime.date, datetime.time):
        if isinstance(value, kind):
            return kind.fromisoformat(value.isoformat())
    convert = partial(from_ansible, keep_trust=keep_trust, keep_encrypted=keep_encrypted)
    if isinstance(value, Mapping):
        return {from_ansible(key): convert(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [convert(item) for item in value]
    raise CallboardError(f"The plugin gave a value of the type '{type(value).__name__}', which no variable can hold.")


class SharedMapping(Mapping[str, Any]):
    """`hostvars`, or one host of it. Its values are already rendered."""

    def __init__(self, number: int) -> None:
        self._number = number

    def __getitem__(self, key: str) -> Any:
        found = ask("item", self._number, from_ansible(key))
        if not found:
            raise KeyError(key)
        return to_ansible(found[0])

    def raw_get(self, host: str) -> dict[str, Any]:
        """All of a host's variables. One that cannot be rendered must fail only if it is used."""
        variables = self[host]
        found = {}
        for name in variables:
            try:
                found[name] = variables[name]
            except AnsibleError:
                found[name] = trust_as_template("{{ undef('A variable of another host cannot be rendered.') }}")
        return found

    def __contains__(self, key: object) -> bool:
        return bool(ask("has", self._number, from_ansible(key)))

    def __iter__(self) -> Iterator[str]:
        return map(str, ask("keys", self._number))

    def __len__(self) -> int:
        return len(ask("keys", self._number))
