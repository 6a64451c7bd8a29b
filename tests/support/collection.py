"""A collection `acme.tools`, found by this process's loaders."""

import pytest

from callboard.core.plugin_loader import registry
from callboard.core.settings import Settings
from callboard.plugins.finders import install

RUNTIME = """
    action_groups:
      all: [first, moved, {metadata: {extend_group: [more]}}]
      more: [other.place.thing, {metadata: {extend_group: all}}]
    plugin_routing:
      modules:
        moved: {redirect: acme.tools.nested.second}
        ours: {redirect: ansible.builtin.ping}
        away: {redirect: other.place.thing}
        round: {redirect: acme.tools.about}
        about: {redirect: acme.tools.round}
        first: {deprecation: {removal_version: 3.10, warning_text: Use second.}}
        gone: {tombstone: {removal_date: 2020-01-02, warning_text: It rusted.}}
        shared: {action_plugin: acme.tools.common}
        alias: {redirect: acme.tools.shared}
      action:
        alias: {redirect: acme.tools.overruled}
"""


@pytest.fixture
def acme(project, monkeypatch):
    root = "collections/ansible_collections/acme/tools"
    project.write(f"{root}/meta/runtime.yml", RUNTIME)
    for name in ("modules/first.py", "modules/nested/second.py", "modules/shared.py", "action/common.py"):
        project.write(f"{root}/plugins/{name}", "")
    monkeypatch.setattr(registry, "finders", [])
    monkeypatch.setattr(registry, "settings", Settings(collections_paths=(), plugin_paths={}))
    monkeypatch.setattr(registry, "folders", [str(project.path)])
    monkeypatch.setattr(registry, "playbook_folders", [str(project.path)])
    install()
    for loader in registry.loaders.values():
        loader.forget_lookups()
    yield
    for loader in registry.loaders.values():
        loader.forget_lookups()
