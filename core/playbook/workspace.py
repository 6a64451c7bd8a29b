"""What must be open before a playbook can be read: the plugin folders, the inventory and the variables."""

from __future__ import annotations

import os

from .. import display
from ..arguments import load_extra_vars
from ..inventory import Inventory
from ..loader import DataLoader
from ..plugin_loader import registry
from ..settings import Settings
from ..variables.manager import VariableManager
from .reader import locate_playbook


def open_workspace(settings: Settings, loader: DataLoader) -> VariableManager:
    display.verbosity = settings.log_level
    registry.settings = settings
    folders = [os.path.dirname(locate_playbook(name)[0]) for name in settings.playbooks]
    for folder in folders:
        registry.add_folder(folder, of_playbook=True)
    loader.basedir = os.getcwd()
    extra_vars = load_extra_vars(settings, loader)
    return VariableManager(settings, loader, Inventory(settings, loader, extra_vars), extra_vars)
