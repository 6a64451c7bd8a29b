"""Questions amid the rest of a run: plays, batches, few forks, delegation, other questions and faults."""

import json
import os
import re
import signal

import pytest

from callboard.core.vault import encrypt
from support.cli import wait_until
from support.fleet import outcomes
from support.terminal import CTRL_C, ENTER, ESCAPE

RIGHT, OTHER, TYPO = "right-password", "other-password", "mistyped-password"


def test_one_answer_serves_every_play_batch_item_and_handler(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add("abcd", user, key=False)
    fleet.write()
    whoami = {"shell": "test $(id -un) = {{ item }}", "loop": ["root", fleet.user()], "become_user": "{{ item }}"}
    play = {"hosts": "all", "gather_facts": False, "become": True}
    plays = [
        play | {"serial": [1, 3], "tasks": [whoami | {"notify": "h"}], "handlers": [{"name": "h", "raw": "id"}]},
        play | {"strategy": "free", "tasks": [{"meta": "reset_connection"}, {"ping": None, "delegate_to": "a"}]},
    ]
    fleet.project.write("site.yml", json.dumps(plays))
    with fleet.plain("-f", "2") as terminal:
        terminal.answer("ssh password.*: ", RIGHT + ENTER)
        terminal.answer("sudo password.*: ", RIGHT + ENTER)
        assert terminal.finish() == 0
    assert terminal.text.count("password for") == 2
    assert [counts["ok"] for counts in terminal.recap.values()] == [3] * 4


def test_with_one_fork_a_dialog_holds_up_neither_a_free_host_nor_a_dead_one(fleet):
    fleet.add("abc", fleet.user(RIGHT, sudo="password"))
    fleet.add(["down"], "nobody", ansible_port=1)
    fleet.add(["free"], fleet.user(sudo="nopasswd"))
    fleet.write({"command": "true"}, become=True)
    with fleet.screen("-f", "1") as terminal:
        terminal.see(r"(?s)1 changed.*1 unreachable.*3 hosts waiting")
        terminal.reply("sudo password", RIGHT + ENTER)
        assert terminal.leave_screen() == 4
    assert outcomes(terminal.recap) == dict.fromkeys([*"abc", "free"], "ok") | {"down": "unreachable"}


def test_hosts_that_wait_for_their_delegates_password_all_count_as_waiting(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add(["a", "b", "c", "free"], fleet.user(sudo="nopasswd"))
    fleet.add(["hub"], user)
    delegate = "{{ 'free' if inventory_hostname == 'free' else 'hub' }}"
    fleet.write({"command": "true", "delegate_to": delegate, "timeout": 3}, become=True, hosts="all:!hub")
    with fleet.screen("-f", "2", "--workers", "1") as terminal:
        terminal.see(rf"(?s)1 changed.*sudo password for {user} on hub.*3 hosts waiting")
        terminal.linger(3)
        terminal.reply("sudo password", TYPO + ENTER)
        terminal.reply("rejected", RIGHT + ENTER)
        assert terminal.leave_screen() == 0
    assert fleet.attempts(user) == 2


def test_a_typo_in_a_vars_prompt_password_is_one_attempt(fleet):
    user = fleet.user(RIGHT, sudo="password")
    fleet.add("abcd", user)
    prompts = [{"name": "ansible_become_password", "prompt": "Yours"}]
    fleet.write({"ping": None}, become=True, vars_prompt=prompts)
    with fleet.screen() as terminal:
        terminal.reply("Yours", TYPO + ENTER)
        terminal.see("(?s)4 hosts waiting.*rejected")
        assert fleet.attempts(user) == 1
        terminal.reply("sudo password", RIGHT + ENTER)
        assert terminal.leave_screen() == 0
    assert fleet.attempts(user) == 5


def test_a_typo_does_not_spread_when_the_server_just_hangs_up(fleet):
    user = fleet.user(RIGHT)
    fleet.add("abcd", user, fleet.machine.start_sshd(MaxAuthTries=1), key=False, options="-q")
    fleet.write({"ping": None})
    with fleet.plain() as terminal:
        terminal.expect("ssh password.*: ")
        terminal.linger(1)
        terminal.send(TYPO + ENTER)
        assert "rejected" in terminal.expect("ssh password.*: ")
        # After a wait, only a second login shows that the server had not given up. A longer wait ends the first one.
        assert fleet.attempts(user) in (1, 2)
        terminal.send(RIGHT + ENTER)
        assert terminal.finish() == 0


def test_a_vaulted_password_variable_and_other_questions_at_once(fleet):
    fleet.add("v", fleet.user(OTHER, sudo="password"))
    fleet.add("s", fleet.user(RIGHT, sudo="password"))
    fleet.add("k", fleet.user(sudo="nopasswd"), trusted=False)
    fleet.project.write("host_vars/v.yml", encrypt(f"ansible_become_password: {OTHER}".encode(), b"vault-word"))
    fleet.write({"ping": None}, become=True)
    answers = {"vault password": "vault-word" + ENTER, "sudo password": ESCAPE, "fingerprint": "y"}
    with fleet.screen() as terminal:
        terminal.see("3 waiting")
        while answers:
            words = terminal.see("|".join(answers))[0]
            terminal.reply(words, answers.pop(words))
        assert terminal.leave_screen() == 2
    assert outcomes(terminal.recap) == {"v": "ok", "s": "failed", "k": "ok"}


@pytest.mark.parametrize("how", ["ctrl-c", "SIGTERM", "SIGKILL"])
def test_stopping_at_a_dialog_costs_no_attempt_and_leaves_nothing(fleet, how):
    sudoer, login, busy = fleet.user(RIGHT, sudo="password"), fleet.user(RIGHT), fleet.user(sudo="nopasswd")
    fleet.add("s", sudoer)
    fleet.add("l", login, key=False)
    fleet.add("b", busy)
    fleet.write({"shell": "echo asleep; sleep 612"}, become=True)
    with fleet.screen() as terminal:
        terminal.see("(?s)2 waiting.*asleep")
        if how == "ctrl-c":
            terminal.reply("password for", CTRL_C + CTRL_C)
            assert terminal.leave_screen() == 99
        else:
            os.kill(terminal.run_pid, signal.Signals[how])
            if how == "SIGKILL":
                terminal.reply("Cut off", "q")
            terminal.finish()
    wait_until(lambda: not any(map(fleet.machine.processes, (sudoer, login, busy))), "the logins to end")
    wait_until(lambda: not re.search("sleep 612|sudo", str(fleet.machine.processes("root"))), "root's commands to end")
    assert fleet.attempts(sudoer) == fleet.attempts(login) == 0


def test_one_esc_declines_for_a_whole_loop_and_the_rescue_asks_again(fleet):
    fleet.add("a", fleet.user(RIGHT, sudo="password"))
    fleet.write({"block": [{"ping": None, "loop": [1, 2, 3]}], "rescue": [{"ping": None}]}, become=True)
    with fleet.plain() as terminal:
        terminal.answer("sudo password.*: ", ESCAPE)
        assert terminal.answer("sudo password.*: ", RIGHT + ENTER).count("failed: [a]") == 3
        assert terminal.finish() == 0
