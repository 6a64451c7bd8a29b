"""Runs a lookup plugin."""

from __future__ import annotations

from typing import Any

from ansible.template import Templar

from ....core.errors import CallboardError
from ....core.templating.values import MarkerUsedError
from .. import runtime
from ..jinja_functions import call_with_markers, plain
from . import fork
from .messages import PluginSetup
from .values import task_variables


def run(setup: PluginSetup, terms: Any, options: Any, variables: dict[str, Any]) -> Any:
    references = fork.references
    loader = fork.data_loader(setup)
    variables = task_variables(variables)
    plugin = fork.load_plugin(setup, loader=loader, templar=Templar(loader=loader, variables=variables))

    def call(*given: Any, **named: Any) -> Any:
        values = plugin.run(list(given), variables=variables, **named)
        if not isinstance(values, list | tuple):
            raise CallboardError(f"It returned a value of type '{type(values).__name__}', not a list.")
        return plain(list(values))

    arguments = references.unpack(terms), references.unpack(options)
    try:
        return references.pack(runtime.template_context().run(call_with_markers, plugin, call, *arguments))
    except MarkerUsedError as used:
        return references.stopped_by(used.marker)
