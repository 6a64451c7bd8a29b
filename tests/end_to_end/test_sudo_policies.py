"""What sudoers sets for each command must hold for each task, though one agent runs many."""

import hashlib

import pytest

from support.cli import recap
from support.fleet import outcomes

SECRET = "KEYMATERIAL-4711"


@pytest.mark.parametrize("rule", ["password", "unprivileged"])
def test_a_time_limit_is_for_each_task(fleet, rule):
    if rule == "password":
        login = fleet.user("right-pw", sudo="password", defaults="requiretty, command_timeout=6")
    else:
        login = fleet.user()
        fleet.machine.write(f"/etc/sudoers.d/{login}", f"{login} ALL=(ALL) TIMEOUT=6s NOPASSWD: ALL\n", "440")
    become_user = "root" if rule == "password" else fleet.user()
    fleet.add("a", login, ansible_become_password="right-pw", ansible_become_user=become_user)
    fleet.write({"command": "sleep 2.2", "loop": [1, 2, 3]}, become=True)
    done = fleet.project.run("-i", "hosts.json", "site.yml")
    assert outcomes(recap(done.stdout)) == {"a": "ok"}, done.stdout


def test_without_a_time_limit_the_agent_stays(fleet):
    login = fleet.user(sudo="nopasswd", defaults="logfile=/var/log/once")
    fleet.add("a", login)
    fleet.write({"command": "sleep 1.1", "loop": [1, 2]}, become=True)
    assert fleet.project.run("-i", "hosts.json", "site.yml").returncode == 0
    assert fleet.machine.run("cat /var/log/once").count("COMMAND=/bin/sh") == 1


@pytest.mark.parametrize("as_root", [True, False], ids=["root", "unprivileged"])
def test_the_input_log_holds_requests_and_no_content(fleet, as_root):
    log = f"/var/log/sudo-io-{as_root}"
    fleet.add("a", fleet.user(sudo="nopasswd", defaults=f"log_input, !compress_io, iolog_dir={log}"))
    large = SECRET * 20_000
    fleet.project.write("large", large)
    fleet.project.write("template.j2", "{{ secret }}")
    fleet.project.write("script", f"#!/bin/sh\n# {SECRET}\n")
    fleet.write(
        {"copy": {"content": "{{ secret }}", "dest": "~/small"}},
        {"copy": {"src": "large", "dest": "~/large"}},
        {"template": {"src": "template.j2", "dest": "~/rendered"}},
        {"script": "script"},
        {"shell": "cat ~/small ~/large ~/rendered | sha1sum; rm ~/small ~/large ~/rendered", "register": "sum"},
        {"shell": "find /var/tmp/callboard-* -type f | wc -l", "register": "left", "become": False},
        {"debug": {"msg": "{{ sum.stdout }} left={{ left.stdout }}"}},
        become=True,
        become_user="root" if as_root else fleet.user(),
        vars={"secret": SECRET},
    )
    done = fleet.project.run("-i", "hosts.json", "site.yml")
    assert f"{hashlib.sha1((SECRET + large + SECRET).encode()).hexdigest()}  - left=0" in done.stdout, done.stdout
    recorded = fleet.machine.run(f"find {log} -name stdin -exec cat {{}} + | tr -cd '[:print:]'")
    assert "sha1sum" in recorded
    assert SECRET not in recorded
