"""Lookups of variables, the environment and the inventory."""

from __future__ import annotations

import re
from typing import Any

from ...core.errors import TemplateError
from ...core.inventory import match_in_groups
from ...core.runtime.current import current
from ...core.templating.lookup_context import LookupContext
from ...core.templating.markers import Undefined
from ...core.templating.materialise import plain
from ...core.templating.values import takes_markers
from .common import Options, text_term


@takes_markers
def env(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    default = "" if options.get("default") is None else options["default"]
    names = [text_term(term).split()[0] for term in plain(terms)]
    return [current.environment.get(name, default) for name in names]


def variables(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    templar = context.templar
    values = []
    for term in terms:
        name = text_term(term, "Variable name")
        if name in templar.variables:
            values.append(templar.lazy(name))
        elif options.get("default") is not None:
            values.append(options["default"])
        else:
            values.append(Undefined(f"No variable named {name!r} was found.", name=name))
    return values


def varnames(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    names = context.templar.variables
    found: list[str] = []
    for term in terms:
        text_term(term, "Invalid setting identifier: a pattern")
        if exact := re.fullmatch(r"\^(\w+)\$", term):  # as roles ask whether one of thousands of names is set
            found += [exact[1]] if exact[1] in names else []
            continue
        try:
            found += map(str, filter(re.compile(term).search, names))
        except re.error as error:
            raise TemplateError(f"Unable to use {term!r}, which is not a valid regular expression: {error}.") from error
    return found


def inventory_hostnames(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    return match_in_groups(terms, context.templar.variables["groups"])
