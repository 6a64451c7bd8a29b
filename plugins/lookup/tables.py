"""Lookups of one value in a CSV, INI or properties file."""

from __future__ import annotations

import configparser
import csv
import io
import re
from typing import Any

from ...core.errors import MissingFileError, TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.values.key_values import parse_key_values
from .common import Options, find, flag, read_file, refuse_unknown, text_term, whole_number

_CSV_OPTIONS = ("col", "default", "delimiter", "encoding", "file", "keycol")
_INI_OPTIONS = (
    *("allow_no_value", "allow_none", "case_sensitive", "default", "encoding"),
    *("file", "interpolation", "re", "section", "type"),
)
_PROPERTIES = "java_properties"


def _read(context: LookupContext, options: Options, usual_name: str) -> str:
    name = options.get("file", usual_name)
    try:
        data = read_file(context, find(context, "files", name))
    except MissingFileError as error:
        raise MissingFileError(f"No such file or directory: {name!r}.", hint=error.message) from None
    return data.decode(options.get("encoding", "utf-8"), "surrogateescape")


def csvfile(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:
        raise TemplateError("Search key is required but was not found")
    found = []
    for term in terms:
        inline = parse_key_values(text_term(term))
        if (key := inline.pop("_raw_params", None)) is None:
            raise TemplateError("Search key is required but was not found")
        refuse_unknown(inline, _CSV_OPTIONS)
        options = options | inline  # as in Ansible, they also hold for the terms that follow
        if (value := _cell(key, options, context)) is not None:
            found += value if isinstance(value, list) else [value]
    return found


def _cell(key: str, options: Options, context: LookupContext) -> Any:
    delimiter = options.get("delimiter", "TAB")
    column, key_column = whole_number(options, "col", 1), whole_number(options, "keycol", 0)
    text = io.StringIO(_read(context, options, "ansible.csv"), newline="")
    for row in csv.reader(text, delimiter="\t" if delimiter == "TAB" else delimiter):
        if row and row[key_column] == key:
            return row[column]
    return options.get("default")


def ini(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    found = []
    for term in map(text_term, terms):
        key, inline = _split_ini_term(term)
        refuse_unknown(inline, _INI_OPTIONS)
        options = options | inline
        found += _ini_values(key, options, context)
    return found


def _split_ini_term(term: str) -> tuple[str, Options]:
    """The key may have spaces in it, and so may a value, which runs up to the next option."""
    if "=" not in term and " " not in term.strip():
        return term, {}
    key, *phrases = re.split(rf"\s+(?=(?:{'|'.join(_INI_OPTIONS)})=)", f" {term}")
    if "=" in key:
        phrases.append(key.split()[-1])
    elif not key.strip():
        raise TemplateError(f"No key to look up was provided as first term within string inline options: {term}")
    return key.strip(), {name: value.strip() for name, _, value in (phrase.partition("=") for phrase in phrases)}


def _ini_values(key: str, options: Options, context: LookupContext) -> list[Any]:
    parser = configparser.ConfigParser(
        allow_no_value=flag(options, "allow_no_value", flag(options, "allow_none", False)),
        interpolation=configparser.BasicInterpolation() if flag(options, "interpolation", True) else None,
    )
    if flag(options, "case_sensitive", False):
        parser.optionxform = str  # type: ignore[assignment, method-assign]
    name, section = options.get("file", "ansible.ini"), options.get("section", "global")
    text = _read(context, options, name)
    if options.get("type", "ini") not in ("ini", "properties"):
        raise TemplateError(f"The option 'type' must be ini or properties, not {options['type']!r}.")
    if options.get("type") == "properties":
        text, section = f"[{_PROPERTIES}]\n{text}", _PROPERTIES
    try:
        parser.read_string(text, str(name))
        if flag(options, "re", False):
            return [value for option, value in parser.items(section) if re.match(key, option)]
        value = parser.get(section, key)
    except configparser.NoOptionError:
        value = "" if options.get("default") is None else options["default"]
    except configparser.DuplicateOptionError as error:
        raise TemplateError(f"Duplicate option in '{name}': {error.option}") from None
    except configparser.NoSectionError:
        raise TemplateError(f"No section '{section}' in '{name}'.") from None
    except configparser.Error as error:  # its message quotes the file, which may have been vaulted
        raise TemplateError(f"Could not read '{name}' as an INI file ({type(error).__name__}).") from None
    return [] if value is None else value if isinstance(value, list) else [value]
