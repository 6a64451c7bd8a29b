"""Runs a lookup plugin."""

from __future__ import annotations

from typing import Any

from ansible.template import Templar

from . import fork
from .messages import Opening
from .values import from_ansible, task_variables, to_ansible


def run(opening: Opening, terms: list[Any], options: dict[str, Any], variables: dict[str, Any]) -> Any:
    loader, variables = fork.data_loader(opening), task_variables(variables)
    plugin = fork.load_plugin(opening, loader=loader, templar=Templar(loader=loader, variables=variables))
    return from_ansible(plugin.run(to_ansible(terms), variables=variables, **to_ansible(options)))
