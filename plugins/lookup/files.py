"""Lookups that find and read the controller's files."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from typing import Any

from ...core.errors import TemplateError
from ...core.runtime import display
from ...core.templating.lookup_context import LookupContext
from ...core.values.convert import type_name
from ..options.spec import Parameter
from .common import Options, find, find_if_there, flag, lookup_spec, read_text, search_path, text_term

_FILE = lookup_spec(lstrip=flag(False), rstrip=flag(True))
_TEMPLATE = lookup_spec(
    template_vars=Parameter("raw"),  # "dict" would read text as key=value pairs
    trim_blocks=flag(True),
    variable_start_string=Parameter(),
    variable_end_string=Parameter(),
    comment_start_string=Parameter(),
    comment_end_string=Parameter(),
)


def file(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    options = _FILE.parse(options)
    texts = [read_text(context, term) for term in terms]
    if options["lstrip"]:
        texts = [text.lstrip() for text in texts]
    if options["rstrip"]:
        texts = [text.rstrip() for text in texts]
    return texts


def unvault(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [read_text(context, term) for term in terms]


def template(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    overrides = _TEMPLATE.parse(options)
    variables = overrides.pop("template_vars") or {}
    if not isinstance(variables, dict):
        raise TemplateError(f"The option 'template_vars' must be a dictionary, not '{type_name(variables)}'.")
    render = context.templar.render_file_lazily
    return [render(find(context, "templates", term), overrides, variables, name=term) for term in terms]


def fileglob(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    found: list[str] = []
    for term in map(text_term, terms):
        directory, pattern = os.path.split(term)
        for place in _places_to_search(directory, context):
            matches = [path for path in glob.glob(os.path.join(place, pattern)) if os.path.isfile(path)]
            if matches:
                found += matches
                break
    return found


def _places_to_search(directory: str, context: LookupContext) -> Iterator[str]:
    if not directory:
        for base in search_path(context):
            yield os.path.join(base, "files")
            yield base
    elif place := find_if_there(context, "files", directory):
        yield place
    else:
        display.warn(f"fileglob found no directory '{directory}'.")
