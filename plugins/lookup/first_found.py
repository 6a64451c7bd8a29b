"""The `first_found` lookup: the first of several files that exists."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...core.errors import TemplateError
from ...core.templating.lookup_context import LookupContext
from ...core.templating.markers import Undefined
from ...core.templating.materialise import plain
from ...core.templating.values import Marker, MarkerUsedError, takes_markers
from ..options.spec import Parameter
from .common import Options, comma_list, find_if_there, flag, lookup_spec, text_term

_SPEC = lookup_spec(files=Parameter(comma_list, default=()), paths=Parameter(comma_list, default=()), skip=flag(False))


@takes_markers
def first_found(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    if not context.action:  # only `with_first_found` passes over what is undefined
        terms, options = plain(terms), plain(options)
    search = _SPEC.parse(options)
    candidates = []
    for term in _leaves(terms or search["files"]):
        if isinstance(term, Mapping):  # it replaces the options, also for the terms that follow it
            search = _SPEC.parse(term)
            candidates += _combinations(search["paths"], search["files"])
        else:
            candidates += _combinations(search["paths"], [term])
    subdirectory = _subdirectory(context.action)
    for candidate in candidates:
        if path := find_if_there(context, subdirectory, candidate):
            return [os.path.normpath(path)]
    if search["skip"]:
        return []
    tried = ", ".join(candidates) or "no names"
    raise TemplateError(f"No file was found among: {tried}.", hint="If that is no fault, set skip to true.")


def _subdirectory(action: str) -> str:
    if not action:
        return ""
    if "template" in action:
        return "templates"
    return "vars" if "var" in action else "files"


def _combinations(paths: list[Any], files: list[Any]) -> list[str]:
    names = _pieces(files, "[,;]")
    directories = _pieces(paths, "[,;:]") or [""]
    return [os.path.join(directory, name) for directory in directories for name in names]


def _pieces(values: list[Any], separator: str) -> list[str]:
    texts = [text_term(value, "The name of a file or directory") for value in _leaves(values)]
    return [piece for text in texts for piece in re.split(separator, text)]


def _leaves(values: Iterable[Any]) -> Iterator[Any]:
    """What nested lists hold, without whatever needs an undefined variable."""
    for value in values:
        if isinstance(value, Undefined):
            continue
        if isinstance(value, Marker):
            raise MarkerUsedError(value)
        if isinstance(value, list | tuple):
            yield from _leaves(value)
        else:
            yield value
