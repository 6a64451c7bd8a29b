import os

import pytest

from callboard.tui.launcher.project import scan

PLAY = "- name: All\n  hosts: all\n  tasks: []\n"


@pytest.fixture(autouse=True)
def inside(project, monkeypatch):
    monkeypatch.chdir(project.path)


@pytest.mark.parametrize(
    "content",
    [
        PLAY.encode(),
        f"\ufeff---\n# Ours\n\n{PLAY}".replace("\n", "\r\n").encode(),
        PLAY.encode("utf-16"),
        b"#!/usr/bin/env ansible-playbook\n  -   hosts: all\n",
        b"-\n  hosts: all\n",
        b"# caf\xe9\n- ansible.builtin.import_playbook: other.yml\n",
        b"- {name: All, hosts: all}\n",
        b'[{"hosts": "all"}]',
    ],
)
def test_a_playbook_is_found_however_it_was_saved(project, content):
    project.write("play.yml", content)
    assert scan().playbooks == ["play.yml"]


def test_other_files_are_no_playbooks(project):
    project.write("tasks.yml", "- name: Add\n  add_host:\n    hosts: new\n")
    project.write("requirements.yml", "- src: some.role\n")
    project.write("inventory.yml", "all:\n  hosts:\n    one:\n")
    project.write("roles/web/tests/test.yml", PLAY)
    project.write(".cache/play.yml", PLAY)
    os.mkfifo("pipe.yml")
    os.symlink(".", "loop")
    assert scan().playbooks == []


def test_inventories(project):
    for name in (
        "production",
        "inventories/eu/hosts.ini",
        "inventories/eu/group_vars/all",
        "inventories/README",
        "tox.ini",
    ):
        project.write(name, "one\n")
    project.write("inventories/eu/cloud.yml", "plugin: some.cloud.servers\n")
    project.write("inventories/settings.yml", "port: 1\n")
    project.write("staging.yml", PLAY)
    expected = ["hosts", "production", "inventories/eu/", "inventories/eu/hosts.ini", "inventories/eu/cloud.yml"]
    assert scan().inventories == expected
