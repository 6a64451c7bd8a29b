"""The real command, with its screen on a real terminal."""

import re

from callboard.core.vault import encrypt
from support.terminal import CTRL_C, ENTER, Terminal

PLAY = """
- hosts: all
  gather_facts: false
  vars: {port_number: 80}
  tasks:
"""
BOARD = r"(?s)╭ Summary.*?╭ Hosts.*?╯"
SLEEPER = PLAY + "    - shell: echo $$ > {{ inventory_hostname }}.pid; echo asleep; exec sleep 600\n"


def start(project, playbook, *args, **env):
    project.write("site.yml", playbook)
    return Terminal.callboard(project, "-i", "hosts", "site.yml", *args, **env)


def test_a_run_is_inspected_left_and_replayed_without_colour(project):
    tasks = """
    - command: printf '\\033]0;owned\\007\\033[31m[b]red[/b]'
    - fail: {msg: no room}
      when: inventory_hostname == 'b'
    """
    with start(project, PLAY + tasks, NO_COLOR="1") as terminal:
        terminal.see("Finished")
        terminal.see("(?s)Slowest.*q quit")
        terminal.linger(0.3)  # for the rest of the frame
        board = terminal.see(BOARD)[0]
        terminal.send("n=port_number + 1" + ENTER)  # all at once, as a quick typist's keys arrive
        terminal.see(r"b › fail[\s\S]* 81")
        terminal.send("q")
        assert terminal.finish() == 2
        assert terminal.is_restored
        assert terminal.recap["b"]["failed"] == 1
        assert "[b]red[/b]" in board
        assert b"\x1b]0;owned" not in terminal.bytes
        assert not re.search(rb"\x1b\[(?:[0-9;]*;)?(?:[349][0-8]|10[0-7])(?:;[0-9;]*)?m", terminal.bytes)
    with Terminal.callboard(project, "replay") as terminal:
        terminal.see("Finished")
        terminal.see(re.escape(board))
        assert terminal.leave_screen() == 0


def test_secrets_are_hidden_until_u_and_a_replay_says_what_is_withheld(project):
    project.write("group_vars/all.yml", encrypt(b"token: quince-jelly", b"curtain"))
    project.write("password", "curtain")
    playbook = """
    - hosts: a
      gather_facts: false
      vars_prompt: [name: pin]
      tasks: [debug: {msg: "{{ token }} and {{ pin }}"}]
    """
    with start(project, playbook, "--vault-password-file", "password") as terminal:
        terminal.reply("value for pin", "plum-crumble" + ENTER)
        terminal.see(r"Finished[\s\S]*\*{8} and \*{8}[\s\S]*u shows it")
        assert not re.search(b"plum|quince", terminal.bytes)
        terminal.reply("Finished", "u")
        terminal.see("quince-jelly and plum-crumble")
        terminal.send("u")
        terminal.see_no("plum")
        assert terminal.leave_screen() == 0
    with Terminal.callboard(project, "replay") as terminal:
        terminal.see("This task read a vault value")
        assert terminal.leave_screen() == 0
        assert b"quince" not in terminal.bytes


def test_a_typo_in_a_template_is_put_right_in_the_editor(project):
    project.write("app.j2", "port = {{ prot_number }}\n")
    playbook = PLAY + "    - template: {src: app.j2, dest: app.conf}\n"
    with start(project, playbook, "--hold", "--limit", "a", EDITOR="sed -i s/prot/port/") as terminal:
        terminal.reply("held.*prot_number", "E")
        terminal.reply("as it is now", "r")
        assert terminal.leave_screen() == 0
    assert (project.path / "app.conf").read_text() == "port = 80\n"


def test_ctrl_c_twice_ends_the_running_tasks(project):
    with start(project, SLEEPER, "--limit", "a") as terminal:
        terminal.reply("asleep", CTRL_C + CTRL_C)
        assert terminal.leave_screen() == 99
        assert "PLAY RECAP" in terminal.text
