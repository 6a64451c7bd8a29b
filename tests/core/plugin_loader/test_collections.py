import os
import sys

import pytest
import yaml

from callboard.core.errors import CallboardError
from callboard.core.plugin_loader import module_loader, registry
from callboard.core.plugin_loader.action_groups import action_groups
from callboard.core.plugin_loader.routing import routing
from callboard.core.plugin_loader.search import core_folder, find_collection
from callboard.core.runtime import display
from callboard.core.settings import Settings
from support.collection import acme  # noqa: F401

pytestmark = pytest.mark.usefixtures("acme")


def test_action_groups_follow_redirects_and_extensions():
    members = action_groups("acme.tools.all", ())
    assert {"acme.tools.first", "acme.tools.nested.second", "other.place.thing"} <= members
    assert "community.docker.docker_container" in action_groups("docker", ())
    with pytest.raises(CallboardError, match=r"acme\.tools\.none, which no collection defines"):
        action_groups("acme.tools.none", ())


def test_a_collection_that_needs_another_ansible_core_is_named(project, monkeypatch):
    logs = []
    monkeypatch.setattr(display, "sink", logs.append)
    project.write("collections/ansible_collections/acme/old/meta/runtime.yml", "{requires_ansible: '<2.9'}")
    module_loader.find("acme.old.thing")
    assert "acme.old needs ansible-core <2.9" in logs[0].text
    monkeypatch.setattr(registry, "settings", Settings(collections_on_ansible_version_mismatch="error"))
    with pytest.raises(CallboardError, match="needs ansible-core"):
        module_loader.find("acme.old.other")


@pytest.mark.parametrize("wrapped", [False, True])
def test_collections_beside_the_ansible_playbook_on_path_are_found(project, monkeypatch, wrapped):
    project.write("theirs/ansible_collections/far/away/MANIFEST.json", "{}")
    theirs = project.path / "theirs"
    python = project.write("python", f'#!/bin/sh\nPYTHONPATH={theirs} exec {sys.executable} "$@"\n', 0o755)
    program = f"#!/bin/sh\necho '  ansible python module location = {theirs}/ansible'\n" if wrapped else f"#!{python}\n"
    project.write("bin/ansible-playbook", program, 0o755)
    assert find_collection("far.away") is None
    monkeypatch.setenv("PATH", f"{project.path}/bin{os.pathsep}{os.environ['PATH']}")
    assert find_collection("far.away") == f"{theirs}/ansible_collections/far/away"


def test_the_builtin_table_is_as_yaml_reads_it():
    with open(f"{core_folder()}/config/ansible_builtin_runtime.yml") as file:
        table = yaml.load(file, yaml.CBaseLoader)["plugin_routing"]
    for section, entries in table.items():
        for name in [*list(entries)[::25], *list(entries)[-1:]]:
            assert routing("ansible.builtin", section, name) == entries[name]
