"""The command as a user runs it, without a terminal."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from callboard.core.events import Event
from callboard.core.journal.format import event_types
from callboard.core.vault import encrypt
from support.cli import CALLBOARD, recap

PLAYBOOK = """
- hosts: all
  gather_facts: false
  tasks:
    - debug: msg="hello {{ inventory_hostname }}"
      changed_when: true
      notify: restart
    - fail: msg=broken
      when: inventory_hostname == 'b'
  handlers:
    - name: restart
      debug: msg=restarted
"""


def journals(project):
    return sorted((project.home / ".local/state/callboard/runs").glob("*"))


def test_a_run_is_listed_logged_and_replayed_as_it_was_printed(project):
    live = project.play(PLAYBOOK, ANSIBLE_LOG_PATH="run.log")
    assert (live.returncode, recap(live.stdout)["b"]["failed"]) == (2, 1)
    assert "The handler 'restart' was notified and did not run on b." in live.stderr
    assert re.search(r"^\d{4}-.* n=ansible ERROR\| fatal: \[b\]", (project.path / "run.log").read_text(), re.MULTILINE)

    replayed = project.run("replay")
    assert (replayed.returncode, replayed.stdout, replayed.stderr) == (0, live.stdout, live.stderr)
    (run,) = map(json.loads, project.run("runs", "--json").stdout.splitlines())
    assert (run["result"], run["exit_code"], run["hosts"], run["playbooks"]) == ("failed", 2, 3, ["site.yml"])
    assert re.search(rf"{run['id']} .* failed +3 +site.yml", project.run("runs").stdout)


def test_json_prints_the_journals_events(project):
    live = project.play(PLAYBOOK, "--json")
    kinds = [json.loads(line)["event"] for line in live.stdout.splitlines()]
    assert (live.returncode, kinds[0], kinds[-1]) == (2, "run_started", "run_finished")
    assert project.run("replay", "--json").stdout == live.stdout


def test_a_vault_value_is_printed_by_debug_and_kept_out_of_the_journal(project):
    project.write("group_vars/all.yml", encrypt(b"token: s3cret-token\n", b"pw"))
    project.write("pw", "pw")
    playbook = "- {hosts: a, gather_facts: false, tasks: [debug: var=token, command: 'echo {{ token }}']}"
    assert "s3cret-token" in project.play(playbook, "--vault-password-file", "pw").stdout
    (journal,) = journals(project)
    assert journal.read_text().count('"withheld":true') == 2
    assert "s3cret-token" not in journal.read_text()


def test_no_journal(project):
    assert project.play(PLAYBOOK, "--no-journal").returncode == 2
    assert journals(project) == []
    replay = project.run("replay")
    assert (replay.returncode, "has a journal" in replay.stderr) == (1, True)


def test_files_that_cannot_be_written_cost_warnings_and_not_the_run(project):
    blocked = project.write("not-a-folder", "")
    run = project.play(PLAYBOOK, "-l", "a", XDG_STATE_HOME=str(blocked), ANSIBLE_LOG_PATH=f"{blocked}/log")
    assert (run.returncode, recap(run.stdout)["a"]["ok"]) == (0, 2)
    assert (run.stderr.count("[WARNING]: The journal"), run.stderr.count("[WARNING]: The log file")) == (1, 1)


@pytest.mark.parametrize("listing", [[], ["--syntax-check"]])
def test_what_is_not_honoured_is_named_once(project, listing):
    project.write("ansible.cfg", "[defaults]\nkeep_remote_files = 1\nnocows = 1")
    stderr = project.play(PLAYBOOK, "-l", "a", "--scp-extra-args=-O", *listing).stderr
    assert [stderr.count(name) for name in ("keep_remote_files", "--scp-extra-args", "nocows")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("args", "env", "code", "said"),
    [
        ([], {}, 2, "required: PLAYBOOK"),
        (["site.yml", "--chek"], {}, 2, "Did you mean '--check'?"),
        (["site.yml", "--workers", "0"], {}, 2, ">= 1"),
        (["site.yml"], {"ANSIBLE_FORKS": "0"}, 2, ">= 1"),
        (["site.yml"], {"ANSIBLE_FORKS": "many"}, 5, "ANSIBLE_FORKS"),
        (["absent.yml"], {}, 1, "absent.yml"),
        (["replay", "hosts"], {}, 1, "not a callboard journal"),
        (["replay", "nope"], {}, 1, "no run 'nope'"),
    ],
)
def test_mistakes_get_ansibles_exit_codes(project, args, env, code, said):
    run = project.run(*args, **env)
    assert (run.returncode, said in run.stderr, "Traceback" in run.stderr) == (code, True, False)


def test_help_and_version(project):
    assert "examples:" in project.run("--help").stdout
    assert re.match(r"callboard \d.*\n  ansible-core = (2\.|not found)", project.run("--version").stdout)


@pytest.mark.parametrize(
    ("line", "offered"),
    [("", {"demo", "replay", "site.yml"}), ("site.yml --ask-e", {"--ask-early"}), ("replay --p", {"--plain"})],
)
def test_completion_in_bash(project, line, offered):
    project.write("site.yml", PLAYBOOK)
    script = """eval "$("$0" --completion bash)"; COMP_LINE="callboard $1"; COMP_POINT=${#COMP_LINE}
        _python_argcomplete "$0" 2>/dev/null; echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, CALLBOARD, line]
    done = subprocess.run(command, cwd=project.path, env=project.env, capture_output=True, text=True)
    assert offered <= set(done.stdout.split())


def test_a_simple_run_imports_nothing_heavy(project):
    project.write("site.yml", "- {hosts: a, gather_facts: false, tasks: [debug: msg=hi]}")
    command = [sys.executable, "-X", "importtime", CALLBOARD, "-i", "hosts", "site.yml"]
    done = subprocess.run(command, cwd=project.path, env=project.env, stdin=subprocess.DEVNULL, capture_output=True)
    imported = set(re.findall(r"\| +([\w.]+)$", done.stderr.decode(), re.MULTILINE))
    assert (done.returncode, "msgspec" in imported) == (0, True)
    assert not imported & {"textual", "rich", "ansible", "jinja2", "cryptography", "argcomplete", "asyncio"}


def test_the_docs_name_every_event_and_field():
    rows = (Path(__file__).parents[3] / "docs/journal.md").read_text().splitlines()
    for kind in event_types():
        (row,) = (row for row in rows if row.startswith(f"| `{kind.__struct_config__.tag}` |"))
        assert set(kind.__struct_fields__) - set(Event.__struct_fields__) <= set(re.findall(r"\w+", row)), row
