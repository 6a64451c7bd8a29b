"""Runs filters and tests. It needs ansible-core only if their files do."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from ....core.templating.values import MarkerUsedError
from .. import runtime
from ..jinja_functions import call_function, function_in, read_table
from . import fork, preloading
from .messages import PluginSetup


def names(setup: PluginSetup, path: str) -> list[str]:
    return [str(name) for name in _table(path, setup.kind)]


def run(setup: PluginSetup, path: str, name: str, args: Any, options: Any) -> Any:
    references = fork.references
    function = function_in(_table(path, setup.kind), name, setup.kind)
    call = partial(call_function, function, _first_argument, references.unpack(args), references.unpack(options))
    try:
        return references.pack(runtime.template_context().run(call) if setup.needs_core else call())
    except MarkerUsedError as used:
        return references.stopped_by(used.marker)


def _first_argument(wanted: str) -> Any:
    return fork.references.unpack(fork.ask("first_argument", wanted))


@cache
def _table(path: str, kind: str) -> Mapping[str, Any]:
    known = set(sys.modules)
    surroundings = dict(os.environb), list(sys.path)
    table = read_table(path, kind)
    if surroundings == (dict(os.environb), sys.path):  # otherwise the libraries might turn out differently elsewhere
        imported = [name for name in sys.modules if name not in known]
        fork.suggest_preloading(preloading.LIBRARY, preloading.libraries(imported))
    return table
