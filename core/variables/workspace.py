"""What must be open before a playbook can be read: the plugin directories, the inventory and the variables."""

from __future__ import annotations

import os

from ..errors import CallboardError
from ..inventory import Inventory
from ..loader import DataLoader
from ..playbook.reader import Playbook, PlaybookReader, locate_playbook
from ..plugin_loader import registry
from ..runtime import display
from ..settings import Settings
from .extra_vars import load_extra_vars
from .manager import VariableManager


def open_workspace(settings: Settings, loader: DataLoader) -> VariableManager:
    display.verbosity = settings.log_level
    registry.settings = settings
    directories = [os.path.dirname(locate_playbook(name)[0]) for name in settings.playbooks]
    if settings.ad_hoc and settings.playbook_dir:
        directories.append(settings.playbook_dir)
    for directory in directories:
        registry.add_folder(directory, of_playbook=True)
    loader.basedir = os.getcwd()
    extra_vars = load_extra_vars(settings, loader)
    inventory = Inventory(settings, loader, extra_vars)
    if settings.ad_hoc and settings.limit and not inventory.match(settings.ad_hoc.pattern):
        raise CallboardError(f"--limit '{settings.limit}' leaves none of the hosts of '{settings.ad_hoc.pattern}'.")
    return VariableManager(settings, loader, inventory, extra_vars)


def read_playbooks(variables: VariableManager) -> list[Playbook]:
    return PlaybookReader(variables.settings, variables.loader, variables.templar, variables.enter).read_all()
