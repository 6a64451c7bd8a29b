"""Lookups of one value in a CSV, INI or properties file."""

from __future__ import annotations

import configparser
import csv
import io
import re
from collections.abc import Callable, Iterator
from typing import Any

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.lookup_context import LookupContext
from ...core.values.key_values import parse_key_values
from ..options.conversions import LENIENT_BOOL
from ..options.spec import Parameter, Spec
from .common import Options, check_inline, flag, lookup_spec, read_text, text_term

_CSV = lookup_spec(
    file=Parameter(default="ansible.csv"),
    encoding=Parameter(default="utf-8"),
    delimiter=Parameter(default="TAB"),
    keycol=Parameter("int", default=0),
    col=Parameter("int", default=1),
    default=Parameter("raw"),
)
# How an INI file is parsed. Ansible takes these from keywords only.
_INI_DIALECT = lookup_spec(
    allow_no_value=Parameter(LENIENT_BOOL, default=False, aliases=("allow_none",)),
    case_sensitive=Parameter(bool, default=False),  # any text is true, even 'false'
    interpolation=flag(True),
)
_INI = lookup_spec(
    file=Parameter(default="ansible.ini"),
    encoding=Parameter(default="utf-8"),
    type=Parameter(default="ini", choices=("ini", "properties")),
    section=Parameter(default="global"),
    re=flag(False),
    default=Parameter("raw", default=""),
    **_INI_DIALECT.parameters,
)
_PROPERTIES_SECTION = "java_properties"
_NO_KEY = "Search key is required but was not found. Start each term with the key to look for."


def csvfile(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not terms:
        raise TemplateError(_NO_KEY)
    found = []
    for key, query in _queries(terms, options, _CSV, _split_csv_term):
        text = read_text(context, query["file"], query["encoding"])
        found += _as_results(_cell(text, key, query))
    return found


def ini(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    dialect = _INI_DIALECT.parse(options)
    found = []
    for key, query in _queries(terms, options, _INI, _split_ini_term):
        text = read_text(context, query["file"], query["encoding"])
        try:
            section = _section(text, query, dialect)
            if query["re"]:
                found += [section[name] for name in _names(section) if re.match(key, name)]
            else:
                found += _as_results(section.get(key, query["default"]))
        except configparser.DuplicateOptionError as error:
            raise TemplateError(f"'{query['file']}' sets '{error.option}' twice in [{error.section}].") from None
        except configparser.Error as error:  # its message quotes the file, which may have been vaulted
            raise TemplateError(f"Could not read '{query['file']}' as an INI file ({type(error).__name__}).") from None
    return found


def _queries(
    terms: list[Any], options: Options, spec: Spec, split: Callable[[str], tuple[str, Options]]
) -> Iterator[tuple[str, Options]]:
    """Each term's key and options. As in Ansible, the options in a term also hold for the terms that follow."""
    for term in map(text_term, terms):
        key, inline = split(term)
        check_inline(inline, spec)
        if inline and not key:
            raise TemplateError(_NO_KEY)
        options = options | inline
        yield key, spec.parse(options)


def _as_results(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _split_csv_term(term: str) -> tuple[str, Options]:
    inline = parse_key_values(term)
    if not inline:
        raise TemplateError(_NO_KEY)
    return inline.pop("_raw_params", ""), inline


def _cell(text: str, key: str, query: Options) -> Any:
    delimiter = "\t" if query["delimiter"] == "TAB" else query["delimiter"]
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        cells = (row[query["col"]] for row in rows if row and row[query["keycol"]] == key)
        return next(cells, query["default"])
    except IndexError:
        hint = f"Columns count from 0, and the delimiter is {query['delimiter']!r}."
        raise TemplateError(f"Line {rows.line_num} of '{query['file']}' has too few columns.", hint=hint) from None


def _split_ini_term(term: str) -> tuple[str, Options]:
    """The key may have spaces in it, and so may a value, which runs up to the next option."""
    if "=" not in term and " " not in term.strip():
        return term, {}
    key, *phrases = re.split(r" (?=[^ =]*=)", " " + " ".join(term.split()))
    inline = {}
    for phrase in phrases:
        name, _, value = phrase.partition("=")
        if "=" in value:
            raise TemplateError(f"The value of '{name}' has a '=' in it.", hint="Give that option as a keyword.")
        if name in _INI_DIALECT.names:
            display.warn(f"The ini lookup ignores '{name}' inside a term, as Ansible does. Give it as a keyword.")
        inline[name] = value
    return key.strip(), inline


def _section(text: str, query: Options, dialect: Options) -> configparser.SectionProxy:
    parser = configparser.ConfigParser(
        allow_no_value=dialect["allow_no_value"],
        interpolation=configparser.BasicInterpolation() if dialect["interpolation"] else None,
    )
    if dialect["case_sensitive"]:
        parser.optionxform = str  # type: ignore[assignment, method-assign]
    name = query["section"]
    if query["type"] == "properties":
        name = _PROPERTIES_SECTION
        text = f"[{name}]\n{text}"
    parser.read_string(text, query["file"])
    if name not in parser:
        raise TemplateError(f"No section '{name}' in '{query['file']}'.")
    return parser[name]


def _names(section: configparser.SectionProxy) -> list[str]:
    """Those that it has from [DEFAULT] come first."""
    return list(dict.fromkeys([*section.parser.defaults(), *section]))
