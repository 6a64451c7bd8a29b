"""ansible-runner, which AWX uses, with callboard's shims on PATH. The expected events are ansible-playbook's."""

import json
import subprocess
import sys

import pytest

from callboard.core.vault.envelope import encrypt

RUNNER = f"{sys.executable} -m ansible_runner"
PLAYBOOK = """
    - hosts: a
      gather_facts: false
      vars_files: [secret.yml]
      tasks:
        - {debug: {msg: "{{ item }}"}, loop: [x]}
        - file: {path: ., dest: .}
        - set_stats: {data: {answer: "{{ answer }}"}}
"""
TASK = ["playbook_on_task_start", "runner_on_start", "runner_on_ok"]


@pytest.fixture
def job(project):
    assert project.run("shims", "bin").returncode == 0
    project.env["PATH"] = f"{project.path / 'bin'}:{project.env['PATH']}"
    project.write("job/inventory/hosts", "a ansible_connection=local")
    project.write("job/env/settings", "idle_timeout: 120")

    def run(command, artifacts):
        """The events, and the exit code."""
        done = subprocess.run(command, shell=True, cwd=project.path, env=project.env, capture_output=True, text=True)
        folder = project.path / artifacts
        events = [json.loads(path.read_text()) for path in folder.glob("job_events/*.json")]
        assert events, done.stdout + done.stderr
        return sorted(events, key=lambda event: event["counter"]), int((folder / "rc").read_text())

    return run


def test_a_job_with_a_password_through_transmit_worker_and_process(project, job):
    project.write("job/project/site.yml", PLAYBOOK)
    project.write("job/project/secret.yml", encrypt(b"answer: 42", b"sesame"))
    project.write("job/env/cmdline", "--ask-vault-pass")
    project.write("job/env/passwords", r"'Vault password:\s*?$': sesame")
    pipeline = f"mkdir got; {RUNNER} transmit job -p site.yml | {RUNNER} worker | {RUNNER} process got -i one"
    events, code = job(pipeline, "got/artifacts/one")
    looped = [*TASK[:2], "runner_item_on_ok", TASK[2]]
    expected = ["verbose", "playbook_on_start", "playbook_on_play_start", *looped, *TASK, *TASK, "playbook_on_stats"]
    assert ([event["event"] for event in events], code) == (expected, 0)
    assert events[-1]["event_data"]["artifact_data"] == {"answer": 42}
    assert "Both option path and its alias dest are set" in events[-5]["stdout"]


@pytest.mark.slow
def test_an_ad_hoc_job(job):
    events, code = job(f"{RUNNER} run job -m shell -a 'echo out; exit 3' --hosts a -i one", "job/artifacts/one")
    (failure,) = [event["event_data"] for event in events if event["event"] == "runner_on_failed"]
    assert (code, failure["host"], failure["res"]["stdout"], failure["res"]["rc"]) == (2, "a", "out", 3)
