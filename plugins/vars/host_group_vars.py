"""The `host_vars/` and `group_vars/` directories beside an inventory or a playbook."""

from __future__ import annotations

import os
from typing import Any

from ...core.errors import ParseError
from ...core.inventory.graph import Group, Host
from ...core.inventory.plugin import VarsPlugin
from ...core.loader import DataLoader
from ...core.runtime import display
from ...core.settings import Settings
from ...core.source import Origin


class HostGroupVars(VarsPlugin):
    requires_enabling = True

    def stage(self, settings: Settings) -> str | None:
        return settings.option([("vars_host_group_vars", "stage")], ["ANSIBLE_VARS_PLUGIN_STAGE"])

    def variables(self, loader: DataLoader, directory: str, entity: Host | Group) -> list[dict[str, Any]]:
        kind = "host_vars" if isinstance(entity, Host) else "group_vars"
        home = f"{directory}/{kind}"
        if entity.name.startswith(os.sep) or not os.access(home, os.F_OK):  # a chroot's name is a path
            return []
        if not os.path.isdir(home):
            display.warn(f"{home} is not a directory, so no variables are read from it.")
            return []
        return [_load(loader, path) for path in loader.vars_files(home, entity.name)]


def _load(loader: DataLoader, path: str) -> dict[str, Any]:
    variables = loader.load(path) or {}
    if not isinstance(variables, dict):
        hint = "Write each variable as `name: value`."
        raise ParseError(f"The variables file '{path}' must hold a dictionary.", Origin(path), hint)
    return variables


PLUGIN = HostGroupVars()
