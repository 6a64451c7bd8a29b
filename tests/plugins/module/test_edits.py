"""Edits of one file on one machine take turns."""

import json

import pytest

from support.cli import recap
from support.sshd import machine, shared  # noqa: F401

# It fails if another host is validating too. It also makes each edit slow enough to overlap.
ALONE = "sh -c 'mkdir {0}/busy && sleep 0.05 && rmdir {0}/busy' %s"
SPREAD = ("--forks", "8", "--workers", "3")


def play(project, tasks, *args, status=0, **keywords):
    playbook = [{"hosts": "all", "gather_facts": False, "tasks": tasks, **keywords}]
    done = project.play(json.dumps(playbook), *SPREAD, *args)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def local_hosts(project, count):
    project.write("hosts", f"h[1:{count}] ansible_connection=local\n")
    return sorted(f"h{number}" for number in range(1, count + 1))


def test_no_delegated_edit_is_lost(project):
    hosts = local_hosts(project, 10)
    name = "{{ inventory_hostname }}"
    project.write("replaced", "end")
    tasks = [
        {"lineinfile": {"path": "lines", "line": name, "create": True}},
        {"blockinfile": {"dest": "blocks", "block": name, "marker": "# {mark} " + name, "create": True}},
        {"replace": {"path": "replaced", "regexp": "end", "replace": name + " end"}},
        {"known_hosts": {"name": name, "key": name + " ssh-ed25519 " + "AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43}},
    ]
    (project.home / ".ssh").mkdir()
    play(project, [task | {"delegate_to": "localhost"} for task in tasks])
    for path in ("lines", "blocks", "replaced", project.home / ".ssh/known_hosts"):
        assert sorted({word for word in (project.path / path).read_text().split() if word[0] == "h"}) == hosts, path


def test_every_login_user_module_and_spelling_takes_its_turn(project, machine, shared):  # noqa: F811
    machine.add_user("app")
    server = machine.start_sshd()
    ops = machine.add_user("ops", sudo="nopasswd")
    directory = shared / "etc"
    directory.mkdir()
    directory.chmod(0o777)
    (directory / "list").write_text("")
    (directory / "list").chmod(0o666)
    (shared / "file-link").symlink_to(directory / "list")
    (shared / "directory-link").symlink_to(directory)
    hosts = {
        "login": server.variables(ops, path=f"{directory}/list"),
        "root": server.variables(ops, address="127.0.0.2", ansible_become=True, path=f"{shared}/directory-link/list"),
        "app": server.variables(ops, ansible_become=True, ansible_become_user="app", path="$PLACE/../etc//list"),
        "local": {"ansible_connection": "local", "path": f"{shared}/file-link"},
    }
    project.write("hosts", json.dumps({"all": {"hosts": hosts}}))
    common = {"path": "{{ path }}", "mode": "0666", "validate": ALONE.format(shared)}
    word = "{{ inventory_hostname }}{{ item }}"
    tasks = [
        {"lineinfile": {"line": f"native-{word}", **common}, "loop": [1, 2, 3]},
        {"blockinfile": {"block": f"real-{word}", "marker": "#{mark}" + word, **common}, "loop": [1, 2, 3]},
    ]
    play(project, tasks, strategy="free", environment={"PLACE": str(directory)})
    kept = [line for line in (directory / "list").read_text().split() if line[0] != "#"]
    assert sorted(kept) == sorted(f"{kind}-{host}{n}" for kind in ("native", "real") for host in hosts for n in "123")
    assert [path.name for path in directory.iterdir()] == ["list"]


def test_a_copy_into_a_directory_takes_its_turn(project):
    local_hosts(project, 4)
    project.write("motd", "{{ inventory_hostname }}")
    (project.path / "out").mkdir()
    dest = "{{ playbook_dir }}/{{ {'h1': 'out', 'h2': 'out/'}.get(inventory_hostname, 'out/motd') }}"
    play(project, [{"template": {"src": "motd", "dest": dest, "validate": ALONE.format(project.path)}}])


def test_other_files_and_modules_that_only_wait_are_not_held_up(project):
    local_hosts(project, 2)
    meet = "sh -c 'touch {{ inventory_hostname }}.here; until [ -e h1.here -a -e h2.here ]; do sleep 0.02; done' %s"
    tasks = [
        {"lineinfile": {"path": "{{ inventory_hostname }}", "line": "x", "create": True, "validate": meet}},
        {"wait_for": {"path": "signal", "timeout": 100}, "when": "inventory_hostname == 'h1'"},
        {"command": "sleep 1", "when": "inventory_hostname == 'h2'"},
        {"copy": {"dest": "signal", "content": "go"}},
    ]
    play(project, tasks, strategy="free", timeout=120)


@pytest.mark.parametrize("end", ["timeout", "killed agent"])
def test_an_edit_that_is_cut_short_frees_its_file(end, project):
    local_hosts(project, 1)
    validate = "sh -c 'sleep 600' %s" if end == "timeout" else "sh -c 'kill -9 $PPID' %s"
    edit = {"path": "lines", "line": "x", "create": True}
    cut_short = {"timeout": 2 if end == "timeout" else 0, "ignore_errors": True, "ignore_unreachable": True}
    tasks = [{"lineinfile": edit | {"validate": validate}, **cut_short}, {"lineinfile": edit, "timeout": 120}]
    assert recap(play(project, tasks).stdout)["h1"]["changed"] == 1
