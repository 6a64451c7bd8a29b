"""Runs a lookup plugin."""

from __future__ import annotations

from typing import Any

from ansible.template import Templar

from . import fork
from .messages import PluginSetup
from .values import from_ansible, task_variables, to_ansible


def run(setup: PluginSetup, terms: list[Any], options: dict[str, Any], variables: dict[str, Any]) -> Any:
    loader = fork.data_loader(setup)
    variables = task_variables(variables)
    plugin = fork.load_plugin(setup, loader=loader, templar=Templar(loader=loader, variables=variables))
    return from_ansible(plugin.run(to_ansible(terms), variables=variables, **to_ansible(options)))
