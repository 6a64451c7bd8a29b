"""The whole scene on the screen, and a search for its secrets wherever they could be left."""

import contextlib
import json
import re
import textwrap
from pathlib import Path

import pytest

from callboard.core.vault import encrypt
from support.fleet import outcomes
from support.terminal import ENTER, Terminal

SUDO, TYPO, VAULT, TOKEN = "sudo-Zq81x", "typo-Kd93m", "vault-Hw27c", "token-Rb55t"
LOGIN, PHRASE, VARIABLE, PRIVATE = "login-Pn64v", "phrase-Jy10s", "variable-Lc48e", "private-Mx72a"


def vault_a_token(project, *hosts):
    value = textwrap.indent(encrypt(TOKEN.encode(), VAULT.encode()).decode(), "  ")
    for host in hosts:
        project.write(f"host_vars/{host}.yml", f"token: !vault |\n{value}")


def files_under(*folders):
    return {str(path): path.read_bytes() for folder in folders for path in Path(folder).rglob("*") if path.is_file()}


def descendants(pid):
    """The command line and environment of a process and of all that it started, on the test's hosts too."""
    found = {}
    with contextlib.suppress(OSError):
        found = {f"/proc/{pid}/{name}": Path(f"/proc/{pid}/{name}").read_bytes() for name in ("cmdline", "environ")}
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                for child in children.read_text().split():
                    found |= descendants(child)
    return found


def leaks(places, *secrets):
    return [(name, secret) for name, data in places.items() for secret in secrets if secret.encode() in data]


def test_a_run_with_no_password_flags_on_the_screen(fleet):
    project, user = fleet.project, fleet.user(SUDO, sudo="password")
    fleet.add(["web1", "web2"], user)
    fleet.add(["db1"], fleet.user(sudo="nopasswd"))
    vault_a_token(project, "web1", "web2")
    gate = project.path / "go"
    fleet.write(
        {"name": "Prepare", "shell": f"echo preparing $(id -un); until [ -e {gate} ]; do sleep 0.1; done"},
        {"name": "Deploy", "shell": "echo {{ token | default('none') | length }}", "changed_when": False},
        {"name": "Check", "command": "test {{ inventory_hostname }} != web2"},
        become=True,
    )
    with fleet.screen() as terminal:
        terminal.see(f"sudo password for {user} on web")
        # While the dialog is open, the host that needs nothing runs, streams and finishes.
        terminal.see(r"db1.*Prepare.*preparing root")
        gate.touch()
        terminal.see(r"1 changed")
        terminal.reply("sudo password", TYPO + ENTER)
        terminal.reply("rejected", SUDO + ENTER)
        terminal.reply("vault password", VAULT + ENTER)
        terminal.see("Finished")
        assert not re.search("(sudo|vault) password", terminal.screen)
        assert terminal.leave_screen() == 2
        assert terminal.is_restored
    done = {"ok": 3, "changed": 2, "unreachable": 0, "failed": 0, "skipped": 0, "rescued": 0, "ignored": 0}
    assert terminal.recap == {"db1": done, "web1": done, "web2": done | {"ok": 2, "changed": 1, "failed": 1}}
    assert fleet.attempts(user) == 3
    assert re.search(rb"\x1b\][02];[^\a]*\a", terminal.bytes) and b"\a" in re.sub(
        rb"\x1b\][^\a]*\a", b"", terminal.bytes
    )
    assert not leaks(files_under(project.home) | {"terminal": terminal.bytes}, SUDO, TYPO, VAULT, TOKEN)


def test_no_secret_is_left_on_the_terminal_on_disk_or_in_a_process(fleet, tmp_path):
    project = fleet.project
    fleet.add(["bypassword"], fleet.user(LOGIN, sudo="nopasswd"), key=False)
    fleet.add(["bykey"], fleet.user(SUDO, sudo="password"), key=fleet.machine.make_key("with-phrase", PHRASE))
    fleet.add(["byvariable"], fleet.user(VARIABLE, sudo="password"), ansible_become_password=VARIABLE)
    vault_a_token(project, *fleet.hosts)
    typed = (SUDO, TYPO, VAULT, LOGIN, PHRASE, VARIABLE, PRIVATE)
    gate, spill = project.path / "go", project.write("spill", " ".join((*typed, "end")))
    in_pieces = (
        f'fold -w 19 {spill} | while IFS= read -r piece || [ -n "$piece" ]; do printf %s "$piece"; sleep 0.07; done'
    )
    fleet.write(
        {"command": "test {{ token | length }} -gt 0"},
        {"name": "Spill", "shell": f"{in_pieces}; touch {gate}.$$; until [ -e {gate} ]; do sleep 0.1; done"},
        {"debug": {"msg": "{{ private }}"}, "loop": ["{{ private }}"]},
        {"fail": {"msg": "{{ ansible_become_password | default(private) }}"}, "ignore_errors": True},
        become=True,
        serial=3,
        vars_prompt=[{"name": "private", "prompt": "Private"}],
    )
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    project.env |= {"TMPDIR": str(temporary), "ANSIBLE_LOG_PATH": str(project.home / "log")}
    answers = {
        "vault password": [VAULT],
        "ssh password": [LOGIN],
        "passphrase": [PHRASE],
        "sudo password": [TYPO, SUDO],
    }
    with fleet.plain("-vvvv") as terminal:
        terminal.answer("Private: ", PRIVATE + ENTER)
        prompt = f"\n({'|'.join(answers)})[^\n]*: $"
        while any(answers.values()):
            kind = re.search(prompt, terminal.expect(prompt))[1]
            assert not leaks(descendants(terminal.child.pid), *typed)
            terminal.send(answers[kind].pop(0) + ENTER)
        terminal.until(lambda: len(list(project.path.glob("go.*"))) == 3)
        live = descendants(terminal.child.pid) | descendants(fleet.server.process.pid) | files_under(temporary)
        assert any(b"ssh" in data for data in live.values()) and any(b"sudo" in data for data in live.values())
        assert not leaks(live, *typed, TOKEN)
        gate.touch()
        assert terminal.finish() == 0
    kept = files_under(project.home, temporary)
    assert set(outcomes(terminal.recap).values()) == {"ok"}
    assert "******** end" in terminal.text and any(b"Spill" in data for data in kept.values())
    assert not leaks(kept | {"terminal": terminal.bytes}, *typed, TOKEN)
    streams = {}
    for journal in (data for name, data in kept.items() if "state" in name):
        for event in map(json.loads, journal.splitlines()):
            if event.get("event") == "output":
                streams[event["host"]] = streams.get(event["host"], "") + event["text"]
    assert streams == dict.fromkeys(fleet.hosts, "******** " * len(typed) + "end")


NO_LOG = """
- hosts: a
  gather_facts: false
  no_log: true
  ignore_errors: true
  vars: {hidden: "{{ 'cherry' }}-{{ 'stone' }}"}
  tasks:
    - shell: echo {{ hidden }}; echo {{ hidden }} >&2; sleep 0.2; false
    - debug: msg={{ item }}
      loop: ["{{ hidden }}"]
    - command: "false"
      loop: [1]
      loop_control: {label: "{{ hidden }}"}
    - fail: msg={{ hidden }}
    - assert: {that: false, fail_msg: "{{ hidden }}"}
    - command: echo {{ hidden }}
      until: false
      retries: 1
      delay: 0
    - copy: {content: "{{ hidden }}", dest: "{{ playbook_dir }}/out"}
    - debug: msg={{ {}[hidden] }}
    - debug: msg={{ lookup('file', hidden) }}
    - debug: msg=1
      loop: "{{ hidden }}"
    - debug: msg=1
      when: hidden
    - command: echo {{ item }}
      loop: ["{{ hidden }}"]
      when: false
    - include_tasks: inner.yml
      loop: ["{{ hidden }}"]
    - set_fact: {copied: "{{ hidden }}"}
    - command: echo {{ hidden }}
      async: 20
      poll: 1
    - fail: msg=the-end
      no_log: false
      ignore_errors: false
"""


@pytest.mark.parametrize(
    "form", [["--plain", "-vvvv"], ["--json"], ["--exit-when-done"]], ids=["plain", "json", "screen"]
)
def test_no_log_holds_in_results_live_output_labels_and_errors(project, form):
    project.write("site.yml", NO_LOG)
    project.write("inner.yml", "- debug: msg={{ item }}")
    with Terminal.callboard(project, "-i", "hosts", "site.yml", "--diff", *form) as terminal:
        assert terminal.finish() == 2
    assert "the-end" in terminal.text and (project.path / "out").read_text() == "cherry-stone"
    assert not re.findall(".*cherry-stone.*", terminal.text)
    assert not leaks(files_under(project.home / ".local"), "cherry-stone")
