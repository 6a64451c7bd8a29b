"""An operator's whole job, over ssh with sudo and a vault."""

import json
import re

from callboard.core.vault import encrypt
from support.terminal import ENTER, Terminal

SUDO, VAULT, TOKEN = "sudo-pässword", "vault-password", "t0ken-of-the-shop"


def test_from_the_launcher_through_plan_drift_and_apply_to_the_report(fleet, project):
    user = fleet.user(SUDO, sudo="password")
    fleet.add(["one", "two", "three"], user)
    root = project.path / "etc"
    for host in fleet.hosts:
        project.write(f"etc/{host}.conf", "port = 80\n")
    fleet.write(
        {"name": "Configure", "copy": {"content": "port = 443\n", "dest": f"{root}/{{{{ inventory_hostname }}}}.conf"}},
        {"name": "Store", "copy": {"content": "{{ token }}\n", "dest": f"{root}/{{{{ inventory_hostname }}}}.key"}},
        become=True,
    )
    project.write("group_vars/all.yml", encrypt(f"token: {TOKEN}\n".encode(), VAULT.encode()))
    (project.path / "hosts").unlink()
    project.write("hosts.yml", "all:\n  hosts: " + json.dumps(fleet.hosts))

    with Terminal.callboard(project) as terminal:
        terminal.see("3 hosts, 2 tasks")
        terminal.send("3/thr")
        terminal.see_no("· two")
        terminal.send(ENTER)
        terminal.see("1 host, 2 tasks")
        terminal.send("xx")
        terminal.see(re.escape("callboard -i hosts.yml site.yml -l '!three'"))
        terminal.send("d")
        terminal.reply("vault password", VAULT + ENTER)
        terminal.reply("sudo password", SUDO + ENTER)
        terminal.see("Would change 2 paths on 2 hosts")
        terminal.see(r"\+port = 443")
        assert (root / "one.conf").read_text() == "port = 80\n"
        attempts = fleet.attempts(user)

        (root / "two.conf").write_text("port = 8080\n")
        terminal.reply("Finished", "A")
        terminal.reply("Apply the plan on 2 hosts", ENTER)
        terminal.see("differs from the plan")
        terminal.see("-port = 8080")
        assert (root / "two.conf").read_text() == "port = 8080\n"
        terminal.reply("differs from the plan", "s")
        assert terminal.leave_screen() == 0  # a second question would never let it finish
        assert fleet.attempts(user) == attempts
        assert TOKEN not in terminal.text

    assert [(root / f"{host}.conf").read_text() for host in fleet.hosts] == [
        "port = 443\n",
        "port = 8080\n",
        "port = 80\n",
    ]
    assert [json.loads(line)["mode"] for line in project.run("runs", "--json").stdout.splitlines()] == [
        "apply",
        "check",
    ]
    assert project.run("report", "-o", "report.html").returncode == 0
    report = (project.path / "report.html").read_text()
    assert "one.conf" in report and "was declined on two" in report
    assert not any(secret in report for secret in (TOKEN, SUDO, VAULT))


def test_a_command_and_a_shell_on_a_host_that_hangs(fleet):
    user = fleet.user(SUDO, sudo="password")
    fleet.add(["one", "two"], user)
    fleet.write({"name": "Hang", "command": "sleep 600"})
    with fleet.screen() as terminal:
        terminal.see("(?s)one .*Hang.*two .*Hang")
        terminal.send(" j !")
        terminal.reply("run for real on 2 hosts", "-b echo I am $(id -un)" + ENTER)
        terminal.reply("sudo password", SUDO + ENTER)
        terminal.see("2 of 2 hosts done")
        assert terminal.screen.count("I am root") == 1
        terminal.reply("I am root", "h$")
        terminal.answer("A shell on (one|two)", "echo $((6 * 7)) $(id -un); exit" + ENTER)
        terminal.expect(f"42 {user}")
        terminal.see("q quit")
