import os
import subprocess
import sys

import pytest

from callboard.core.errors import CallboardError
from callboard.core.plugin_loader import action_loader, filter_loader, module_loader, registry
from callboard.core.plugin_loader.action_groups import action_groups
from callboard.core.plugin_loader.routing import routing
from callboard.core.plugin_loader.search import core_folder, find_collection
from callboard.core.runtime import display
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


@pytest.fixture(autouse=True)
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


def test_redirects_are_followed_across_finders():
    assert module_loader.find("acme.tools.moved").name == "acme.tools.nested.second"
    assert module_loader.find("acme.tools.ours").finder == "callboard"
    assert module_loader.find("sysctl").name == "ansible.posix.sysctl"
    assert action_loader.find("yum").finder == "callboard"
    assert action_loader.find("acme.tools.shared").name == "acme.tools.common"
    assert action_loader.find("acme.tools.alias").name == "acme.tools.common"
    assert action_loader.find("apt") is None


def test_removed_deprecated_and_looping_names(monkeypatch):
    logs = []
    monkeypatch.setattr(display, "sink", logs.append)
    assert module_loader.find("first", ("acme.tools",)).name == "acme.tools.first"
    assert "Use second. This feature will be removed from collection 'acme.tools' version 3.10." in logs[0].text
    with pytest.raises(CallboardError, match=r"has been removed\. It rusted"):
        module_loader.find("acme.tools.gone")
    with pytest.raises(CallboardError, match="redirect loop"):
        module_loader.find("acme.tools.round")


@pytest.mark.parametrize(
    ("kind", "name", "advice"),
    [
        ("module", "acme.tools.away", "ansible-galaxy collection install other.place"),
        ("module", "acme.tools.frist", "Did you mean 'first'?"),
        ("module", "not.installed.win_thing", "out of scope"),
        ("connection", "community.general.lxd", "cannot run connection plugins"),
    ],
)
def test_a_missing_plugin_comes_with_advice(kind, name, advice):
    with pytest.raises(CallboardError) as raised:
        registry.loaders[kind].get(name)
    assert advice in raised.value.hint


def test_the_users_files_come_first_but_not_for_builtin_names(project):
    project.write("library/ping.sh", "#!/bin/sh\n")
    project.write("library/apt.yml", "documentation")
    project.write("filter_plugins/any.py", "class FilterModule:\n def filters(self):\n  return {'to_json': str}\n")
    assert module_loader.find("ping").path.endswith("library/ping.sh")
    assert module_loader.find("ansible.builtin.ping").finder == "callboard"
    assert module_loader.find("apt").finder == "ansible-core"
    assert filter_loader.find("to_json").finder == "user"


def test_action_groups_follow_redirects_and_extensions():
    members = action_groups("acme.tools.all", ())
    assert {"acme.tools.first", "acme.tools.nested.second", "other.place.thing"} <= members
    assert "community.docker.docker_container" in action_groups("docker", ())
    with pytest.raises(CallboardError, match="could not resolve"):
        action_groups("acme.tools.none", ())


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


def test_the_builtin_table_is_cut_as_yaml_would_read_it():
    import yaml

    with open(f"{core_folder()}/config/ansible_builtin_runtime.yml") as file:
        table = yaml.load(file, yaml.CBaseLoader)["plugin_routing"]
    for section, entries in table.items():
        for name in [*list(entries)[::25], *list(entries)[-1:]]:
            assert routing("ansible.builtin", section, name) == entries[name]


def test_finding_and_packing_a_module_imports_no_ansible():
    script = """if True:
        import sys
        from callboard.core.plugin_loader import filter_loader, module_loader
        from callboard.plugins.ansible.archive import archive_for
        from callboard.plugins.finders import install
        install()
        assert filter_loader.find("json_query")
        assert "ansible.module_utils.basic" in archive_for(module_loader.get("ini_file")._source).names
        assert "ansible" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
