"""Lookups that find and read the controller's files."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...core.errors import MissingFileError, TemplateError
from ...core.runtime import display
from ...core.templating.lookup_context import LookupContext
from ...core.templating.markers import Undefined
from ...core.templating.materialise import plain
from ...core.templating.values import Marker, MarkerUsedError, takes_markers
from ...core.values.convert import type_name
from .common import Options, find, find_if_there, flag, read_file, search_path, text_term

_DELIMITERS = ("variable_start_string", "variable_end_string", "comment_start_string", "comment_end_string")


def _read(context: LookupContext, name: Any) -> str:
    try:
        path = find(context, "files", name)
    except MissingFileError as error:
        raise MissingFileError(f"Unable to access the file {name!r}: File not found.", hint=error.message) from None
    return read_file(context, path).decode("utf-8", "surrogateescape")


def file(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    texts = [_read(context, term) for term in terms]
    if flag(options, "lstrip", False):
        texts = [text.lstrip() for text in texts]
    return [text.rstrip() for text in texts] if flag(options, "rstrip", True) else texts


def unvault(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return [_read(context, term) for term in terms]


def template(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    overrides = {name: options.get(name) for name in _DELIMITERS} | {"trim_blocks": flag(options, "trim_blocks", True)}
    variables = options.get("template_vars") or {}
    if not isinstance(variables, dict):
        raise TemplateError(f"The option 'template_vars' must be a dictionary, not '{type_name(variables)}'.")
    render = context.templar.render_file_lazily
    return [render(find(context, "templates", term), overrides, variables, name=term) for term in terms]


def fileglob(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    found: list[str] = []
    for term in map(text_term, terms):
        folder, pattern = os.path.split(term)
        if not folder:
            places = [place for base in search_path(context) for place in (os.path.join(base, "files"), base)]
        elif place := find_if_there(context, "files", folder):
            places = [place]
        else:
            display.warn(f"Unable to find '{folder}' in expected paths.")
            continue
        matches = (list(filter(os.path.isfile, glob.glob(os.path.join(place, pattern)))) for place in places)
        found += next(filter(None, matches), [])
    return found


@takes_markers
def first_found(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if action := context.action:
        folder = "templates" if "template" in action else "vars" if "var" in action else "files"
    else:  # outside `with_first_found`, Ansible neither looks in a sub-folder nor passes over what is undefined
        folder, terms, options = "", plain(terms), plain(options)
    # A dictionary among the terms replaces the options, for itself and for the terms that follow it.
    current = dict(options)
    names = list(_candidates(terms or _as_list(options.get("files")), current))
    for name in names:
        if path := find_if_there(context, folder, name):
            return [os.path.normpath(path)]
    if flag(current, "skip", False):
        return []
    raise TemplateError("No file was found when using first_found.")


def _candidates(terms: Any, options: Options) -> Iterator[str]:
    for term in _defined(terms):
        if isinstance(term, list | tuple):
            yield from _candidates(term, options)
            continue
        if isinstance(term, Mapping):
            options.clear()
            options.update(term)
            files = options.get("files")
        elif isinstance(term, str):
            files = [term]
        else:
            raise TemplateError(f"Invalid term supplied. A string, dict or list is required, not '{type_name(term)}'.")
        names, folders = _split(files, ",;"), _split(options.get("paths"), ",:;")
        yield from [os.path.join(folder, name) for folder in folders for name in names] if folders else names


def _defined(values: Any) -> Iterator[Any]:
    """A name that needs an undefined variable is passed over."""
    for value in values:
        if isinstance(value, Marker) and not isinstance(value, Undefined):
            raise MarkerUsedError(value)
        if not isinstance(value, Undefined):
            yield value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _split(value: Any, separators: str) -> list[str]:
    parts: list[str] = []
    for item in _defined(_as_list(value)):
        parts += _split(item, separators) if isinstance(item, list) else re.split(f"[{separators}]", text_term(item))
    return parts
