"""What several lookups need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import MissingFileError, TemplateError, suggest
from ...core.source import Origin
from ...core.templating.lookup_context import LookupContext
from ...core.values import masking
from ...core.values.convert import to_bool, type_name
from ...core.vault import is_encrypted

Options = dict[str, Any]


def search_path(context: LookupContext) -> Sequence[str]:
    templar = context.templar
    return templar.variables.get("ansible_search_path") or [templar.loader.basedir]


def find(context: LookupContext, folder: str, name: Any) -> str:
    return context.templar.loader.find(search_path(context), folder, text_term(name), for_lookup=True)


def find_if_there(context: LookupContext, folder: str, name: Any) -> str | None:
    try:
        return find(context, folder, name)
    except MissingFileError:
        return None


def read_file(context: LookupContext, path: str) -> bytes:
    """A file's content, decrypted if it is vaulted, and then also kept out of errors and the journal."""
    loader = context.templar.loader
    if not is_encrypted(data := loader.read_bytes(path, decrypt=False)):
        return data
    data = loader.vault.decrypt(data, Origin(path))
    masking.add_vaulted(data.decode("utf-8", "surrogateescape").strip())
    return data


def text_term(term: Any, what: str = "A term") -> str:
    if not isinstance(term, str):
        raise TemplateError(f"{what} must be 'str' not '{type_name(term)}'.")
    return term


def flag(options: Options, name: str, default: bool) -> bool:
    try:
        return default if options.get(name) is None else to_bool(options[name])
    except ValueError:
        return False  # Ansible reads a plugin's options leniently


def whole_number(options: Options, name: str, default: Any) -> Any:
    if (value := options.get(name)) is None:
        return default
    try:
        if float(value).is_integer():
            return int(value) if str(value).lstrip("-").isdigit() else int(float(value))
    except (TypeError, ValueError):
        pass
    raise TemplateError(f"The option '{name}' has an invalid value: {value!r} is not an integer.")


def refuse_unknown(given: Options, known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise TemplateError(f"{str(name)!r} is not a valid option.", hint=suggest(name, known))
