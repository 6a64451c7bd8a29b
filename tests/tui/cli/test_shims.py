"""The programs of `callboard shims`, on the terminal that the tools which drive them provide."""

import re
import subprocess

import pytest

from callboard.core.vault.envelope import encrypt
from support.terminal import Terminal

PLAYBOOK = """
    - hosts: a
      gather_facts: false
      vars_files: [secret.yml]
      tasks: [debug: var=word]
"""


@pytest.fixture
def shims(project):
    assert project.run("shims", "my bin").returncode == 0
    project.write("secret.yml", encrypt(b"word: opened", b"sesame"))
    project.write("site.yml", PLAYBOOK)
    return project.path / "my bin"


def playbook_on_terminal(project, shims, *args):
    return Terminal([shims / "ansible-playbook", "-i", "hosts", "site.yml", *args], cwd=project.path, env=project.env)


def test_the_prompts_are_ansibles_and_nothing_else_is_written(project, shims):
    with playbook_on_terminal(project, shims, "-k", "-K", "--vault-id", "prod@prompt") as terminal:
        terminal.answer("SSH password: ", "login\n")
        terminal.answer(r"BECOME password\[defaults to SSH password\]: ", "\n")
        terminal.answer(r"Vault password \(prod\): ", "sesame\n")
        assert terminal.finish() == 0
    prompts = b"SSH password: \r\nBECOME password[defaults to SSH password]: \r\nVault password (prod): \r\n"
    assert terminal.bytes.startswith(prompts + b"\r\nPLAY [a]")
    assert '"word": "opened"' in terminal.text


@pytest.mark.parametrize("listing", [[], ["--syntax-check"]])
def test_a_question_that_ansible_would_not_ask_is_an_error(project, shims, listing):
    with playbook_on_terminal(project, shims, *listing) as terminal:
        assert terminal.finish() != 0
    assert "--vault-password-file" in terminal.text


@pytest.mark.parametrize("program", ["ansible", "ansible-playbook"])
def test_the_version_has_ansibles_shape(project, shims, program):
    said = subprocess.run([shims / program, "--version"], env=project.env, capture_output=True, text=True).stdout
    assert re.match(rf"{program} \[core 2\.19\.\d+\]\n  config file = ", said)
    assert "callboard version = " in said


def test_only_its_own_programs_are_overwritten(project, shims):
    assert project.run("shims", shims).returncode == 0
    real = project.write("bin/ansible", "the real one")
    done = project.run("shims", "bin")
    assert (done.returncode, str(real) in done.stderr) == (1, True)
    assert [path.read_text() for path in real.parent.iterdir()] == ["the real one"]
