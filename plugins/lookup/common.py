"""What several lookups need."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import MissingFileError, TemplateError, suggest
from ...core.source import Origin
from ...core.templating.lookup_context import LookupContext
from ...core.templating.values import Marker
from ...core.values import masking
from ...core.values.convert import type_name
from ...core.vault import is_encrypted
from ..options.conversions import LENIENT_BOOL
from ..options.spec import Parameter, Spec

Options = dict[str, Any]


def lookup_spec(**parameters: Parameter) -> Spec:
    """As in Ansible, a lookup passes over keywords that it does not know, and over those that are None."""
    return Spec(parameters, ignore_unknown=True, ignore_none=True, type_fault="An option has an invalid value: ")


def flag(default: bool) -> Parameter:
    return Parameter(LENIENT_BOOL, default=default)


def comma_list(value: object) -> list[Any]:
    """A parameter's type. Unlike "list", it strips the parts of a text."""
    if isinstance(value, Marker):  # for the lookup to judge
        return [value]
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    if isinstance(value, list | tuple):
        return list(value)
    raise TypeError("give a list, or text with commas between the items")


def lower_case(value: object) -> str:
    """A parameter's type, for choices that may be written in any case."""
    return str(value).lower()


def check_inline(inline: Options, spec: Spec, lead: str = "") -> None:
    """Options that are written inside a term must be known, unlike keywords."""
    if "_raw_params" in inline:
        raise TemplateError("A term has a word that is not key=value among its options.")
    for name in inline:
        if name not in spec.names:
            raise TemplateError(f"{lead}'{name}' is not a valid option of this lookup.", hint=suggest(name, spec.names))


def text_term(term: object, subject: str = "A term") -> str:
    if not isinstance(term, str):
        raise TemplateError(f"{subject} must be 'str' not '{type_name(term)}'.")
    return term


def search_path(context: LookupContext) -> Sequence[str]:
    templar = context.templar
    return templar.variables.get("ansible_search_path") or [templar.loader.basedir]


def find(context: LookupContext, subdirectory: str, name: object) -> str:
    in_role = "role_path" in context.templar.variables
    return context.templar.loader.find(search_path(context), subdirectory, text_term(name), lookup_in_role=in_role)


def find_if_there(context: LookupContext, subdirectory: str, name: object) -> str | None:
    try:
        return find(context, subdirectory, name)
    except MissingFileError:
        return None


def read_text(context: LookupContext, name: object, encoding: str = "utf-8") -> str:
    """Find a file and read it. A vaulted one is decrypted, and its content kept out of errors and the journal."""
    try:
        path = find(context, "files", name)
    except MissingFileError as error:
        raise MissingFileError(f"File not found: {name!r} (No such file or directory).", hint=error.message) from None
    loader = context.templar.loader
    data = loader.read_bytes(path, decrypt=False)
    if is_encrypted(data):
        data = loader.vault.decrypt(data, Origin(path))
        masking.add_sensitive(data.decode("utf-8", "surrogateescape").strip())
    return data.decode(encoding, "surrogateescape")
