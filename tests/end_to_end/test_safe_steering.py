"""The ways in which an operator could change a host by accident, or fail to, on a real terminal."""

import json
import os
import subprocess

import pytest

from callboard.core.vault import encrypt
from support.cli import wait_until
from support.terminal import CTRL_C, ENTER, ESCAPE, Terminal

PLAY = "- hosts: all\n  gather_facts: false\n  tasks:\n"
TOUCH = "    - {name: Leave a mark, command: 'touch {{ inventory_hostname }}.done'}\n"


def start(project, playbook, *args):
    project.write("site.yml", playbook)
    return Terminal.callboard(project, "-i", "hosts", "site.yml", *args)


def marks(project, ending="done"):
    return sorted(path.stem for path in project.path.glob(f"*.{ending}"))


def test_what_is_typed_into_the_filter_does_not_answer_confirm(project):
    wait = "    - {debug: , until: \"'gate' is file\", retries: 900, delay: 0.1}\n"
    with start(project, PLAY + wait + TOUCH, "--confirm") as terminal:
        terminal.reply("retry", "/b")
        terminal.see("/b")
        project.write("gate", "")
        terminal.reply(r"Apply this change\?", "aaa")
        terminal.see("baaa")
        terminal.send(ESCAPE)
        terminal.reply(r"\$ touch a.done", CTRL_C)
        terminal.reply("Stop the run", ESCAPE)
        terminal.reply("a apply", ESCAPE)
        terminal.reply("a apply", "s")
        terminal.see("(?s)1 change declined.*3 declined.*Declined.*Leave a mark")
        assert terminal.leave_screen() == 0
    assert "The change 'Leave a mark' was declined on a, b, c" in terminal.text.partition("PLAY RECAP")[2]
    assert marks(project) == []


def test_confirm_on_chosen_hosts_and_then_all_the_rest(project):
    more = TOUCH.replace("done", "second") + TOUCH.replace("done", "third")
    with start(project, PLAY + TOUCH + more, "--confirm") as terminal:
        terminal.reply("touch a.done", "h ")
        terminal.reply("apply on 2 of 3", "a")
        terminal.reply("touch a.second", "ry")
        assert terminal.leave_screen() == 0
    assert (marks(project), marks(project, "third")) == (["b", "c"], ["a", "b", "c"])


def test_confirm_in_plain_mode_shows_the_command_and_takes_hosts_by_name(project):
    with start(project, PLAY + TOUCH, "--confirm", "--plain") as terminal:
        assert "$ touch a.done" in terminal.answer("all the rest: ", "h")
        terminal.answer("names or globs: ", "a [c]" + ENTER)
        terminal.answer("apply on 2 of 3.*: ", "a")
        assert terminal.finish() == 0
    assert marks(project) == ["a", "c"]
    assert "touch a.done" not in project.run("replay", "--json").stdout.partition("proposal_closed")[0]


@pytest.mark.parametrize("failing", ["task", "handler"])
def test_a_rerun_runs_the_handlers_that_it_owes_in_their_place_and_keeps_the_other_hosts(project, failing):
    check = "test {{ inventory_hostname }} = a -o -e fixed && "
    note = "echo %s >> {{ inventory_hostname }}.log"
    play = {
        "hosts": "all",
        "gather_facts": False,
        "pre_tasks": [{"shell": note % "drain"}],
        "tasks": [
            {"copy": {"content": "new", "dest": "{{ inventory_hostname }}.conf"}, "notify": "restart"},
            {"shell": check * (failing == "task") + note % "check"},
        ],
        "post_tasks": [{"shell": note % "enable"}],
        "handlers": [{"name": "restart", "shell": check * (failing == "handler") + note % "restart"}],
    }
    with start(project, json.dumps([play])) as terminal:
        terminal.see("2 of 3 hosts failed")
        project.write("fixed", "")
        (project.path / "b.log").unlink()
        terminal.reply("Finished", "/b" + ENTER)
        terminal.reply("(?s)Hosts /b.*r rerun", "r")
        terminal.reply(r"Run again on 1 host\?", ENTER)
        terminal.see("1 of 3 hosts failed")
        assert (project.path / "b.log").read_text().split() == ["drain", "check", "restart", "enable"]
        assert "restart" not in (project.path / "c.log").read_text()
        terminal.send("r")
        terminal.reply(r"Run again on 1 host\?", ENTER)
        terminal.see("3 hosts, no failures")
        assert terminal.leave_screen() == 0
    assert (project.path / "c.log").read_text().split()[-2:] == ["restart", "enable"]
    assert {host: counts["failed"] for host, counts in terminal.recap.items()} == {"a": 0, "b": 0, "c": 0}


def test_a_vault_value_in_a_diffs_context_is_hidden_in_the_dialog_and_the_tab(project):
    project.write("group_vars/all.yml", encrypt(b"token: quince-jelly", b"curtain"))
    project.write("password", "curtain")
    project.write("app.conf", "token = quince-jelly\nport = 80\n")
    task = "    - lineinfile: {path: app.conf, regexp: ^port, line: port = 81}\n"
    with start(project, PLAY + task, "-D", "-l", "a", "--confirm", "--vault-password-file", "password") as terminal:
        terminal.reply(r"token = \*{8}", "a")
        terminal.reply("Finished", "2")
        terminal.see(r"token = \*{8}")
        assert b"quince" not in terminal.bytes
        terminal.send("u")
        terminal.see("token = quince-jelly")
        assert terminal.leave_screen() == 0


def test_the_terminal_is_lost_in_the_middle_of_a_sudo_task_and_the_password_is_still_there(fleet):
    user = fleet.user("right-password", sudo="password")
    fleet.add("a", user)
    gate = f"~{user}/gate"
    fleet.write(
        {"shell": f"echo begun as $(id -un); until [ -e {gate} ]; do sleep 0.1; done; echo ended"},
        {"meta": "reset_connection"},
        {"command": "echo again"},
        become=True,
    )
    with fleet.screen() as terminal:
        terminal.reply("sudo password", "right-password" + ENTER)
        terminal.see("begun as root")
    wait_until(lambda: "paused" in fleet.project.run("runs").stdout, "the pause")
    fleet.machine.run(f"touch {gate}")
    with Terminal.callboard(fleet.project, "attach") as terminal:
        terminal.reply("(?s)paused.*1 changed.*begun as root.*ended", "p")
        assert terminal.leave_screen() == 0
        assert "password" not in terminal.text
    assert terminal.recap["a"]["changed"] == 2
    assert fleet.attempts(user) == 2


def test_after_attaching_a_login_uses_the_new_terminals_ssh_agent(fleet):
    fleet.add("a", fleet.user(), key=False, options="-o IdentityAgent=SSH_AUTH_SOCK")
    gate = {"shell": "echo at the gate; until [ -e gate ]; do sleep 0.1; done", "delegate_to": "localhost"}
    fleet.write(gate, {"ping": None})
    fleet.project.env["SSH_AUTH_SOCK"] = "/gone/with/the/first/terminal"
    with fleet.screen("--no-prompt") as terminal:
        terminal.see("at the gate")
    wait_until(lambda: "paused" in fleet.project.run("runs").stdout, "the pause")
    fleet.project.write("gate", "")
    socket = fleet.machine.path / "new-agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", fleet.machine.key], env=os.environ | {"SSH_AUTH_SOCK": socket}, check=True)
            with Terminal.callboard(fleet.project, "attach", SSH_AUTH_SOCK=str(socket)) as terminal:
                terminal.reply("paused", "p")
                assert terminal.leave_screen() == 0
        finally:
            agent.terminate()
    assert terminal.recap["a"]["ok"] == 2


def test_a_mistyped_tag_or_limit_gets_a_suggestion(project):
    playbook = PLAY + "    - {debug: , tags: nginx}\n"
    assert "has the tag 'ngnix'. Did you mean 'nginx'?" in project.play(playbook, "-t", "ngnix").stderr
    assert "tag" not in project.play(playbook, "-t", "nginx,always").stderr
    project.write("hosts", "web-03")
    assert "Did you mean 'web-03'?" in project.play(playbook, "-l", "wbe-03").stderr
