"""Loaders and inventories for tests that need no run, and the ways in which people save text."""

import codecs
import contextlib

from hypothesis import settings as hypothesis_settings

from callboard.core.inventory import Inventory
from callboard.core.loader import DataLoader
from callboard.core.runtime import display
from callboard.core.settings import Settings
from callboard.core.vault import Vault
from callboard.plugins import finders

seeded = hypothesis_settings(derandomize=True, deadline=None, database=None, max_examples=200)

SAVED_FORMS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no-last-newline": lambda text: text.rstrip("\n").encode(),
}


def make_loader(password=None, **options):
    settings = Settings(**options)
    vault = Vault(settings)
    if password:
        vault.secrets.append(("default", password))
    return DataLoader(settings, vault)


def make_inventory(*sources, password=None, **options):
    finders.install()
    loader = make_loader(password, inventory=tuple(map(str, sources)), **options)
    return Inventory(loader.settings, loader, {})


def host_variables(inventory, host):
    return {name: value for _, layer in inventory.layers(host) for name, value in layer.items()}


@contextlib.contextmanager
def collected_warnings():
    texts = []
    before, display.sink = display.sink, lambda log: texts.append(log.text)
    try:
        yield texts
    finally:
        display.sink = before
