"""A real templar over variables written in YAML."""

import textwrap

from callboard.core.loader import DataLoader
from callboard.core.plugin_loader import registry
from callboard.core.settings import Settings
from callboard.core.source import Origin, trusted
from callboard.core.templating import Templar
from callboard.core.vault import Vault, encrypt
from callboard.plugins import finders

PASSWORD = b"open sesame"


def make_templar(variables="{}", folder=None, **settings):
    settings = Settings(**settings)
    if not registry.finders:
        registry.settings = settings
        finders.install()
    vault = Vault(settings)
    vault.secrets.append(("default", PASSWORD))
    loader = DataLoader(settings, vault)
    if folder:
        loader.basedir = str(folder)
    return Templar(loader.parse(textwrap.dedent(variables), "vars.yml"), loader, settings)


def written(text):
    """Text as if it stood in a playbook."""
    return trusted(text, Origin("site.yml", 7, 3))


def value_of(expression, templar=None):
    return (templar or make_templar()).render(written("{{ " + expression + " }}"))


def vaulted(name, text, password=PASSWORD):
    return f"{name}: !vault |\n" + textwrap.indent(encrypt(text.encode(), password).decode(), "  ")
