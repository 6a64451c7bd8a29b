"""Secrets in what a run says. journal/test_vault_values.py follows vault values along their many routes."""

import re

from callboard.core import commands, events
from callboard.core.journal.format import encode_line
from callboard.core.vault import encrypt
from callboard.core.withholding import for_storage


def test_questions_previews_and_holds_are_shown_but_not_kept(project, drive):
    project.write("vault.yml", encrypt(b"token: quince-jelly", b"curtain"))
    playbook = """
    - hosts: a
      gather_facts: false
      vars_files: [vault.yml]
      vars_prompt: [{name: asked, prompt: "{{ token | upper }}", default: "{{ token | upper }}", private: false}]
      tasks:
        - {name: "{{ asked }}", pause: {prompt: "{{ asked }}"}}
        - copy: {content: "{{ asked }}", dest: copied}
        - fail: {msg: "{{ asked }}"}
    """
    password = str(project.write("password", "curtain"))
    run = drive(playbook, vault_password_files=(password,), step=True, confirm=True, hold=True)
    shown = []
    for answer in ("", "continue", ""):
        shown.append(run.expect(events.QuestionAsked))
        run.send(commands.Answer(shown[-1].id, answer))
    shown.append(run.expect(events.ChangeProposed))
    run.send(commands.ResolveProposal(shown[-1].id, True))
    shown.append(run.expect(events.HostHeld))
    run.send(commands.ResolveHold("a", "fail"))
    run.finish()
    assert all(b"QUINCE" in encode_line(event) and for_storage(event).withheld for event in shown)
    assert b"QUINCE" not in b"".join(encode_line(for_storage(event)) for event in run.events)


def test_an_error_that_ends_the_run_is_withheld_only_if_it_could_quote_a_vault(project):
    project.write("vault.yml", encrypt(b"token: quince-jelly", b"curtain"))
    project.write("password", "curtain")
    play = "[{hosts: a, gather_facts: false, vars_files: [vault.yml], serial: '%s'}]"
    quoting = project.events(play % "{{ token | upper }}", "--vault-password-file", "password")[-1]
    assert (quoting["withheld"], "QUINCE" in str(quoting)) == (True, False)
    assert "plenty" in project.events(play % "plenty", "--vault-password-file", "password")[-1]["error"]


def test_a_failure_under_no_log_names_its_kind_and_place_and_no_value(project):
    project.write("group_vars/all.yml", "\nbroken: 'quince{{'\n")
    playbook = """\
    - hosts: a
      gather_facts: false
      no_log: true
      ignore_errors: true
      tasks:
        - debug: {msg: "{{ broken }}"}
        - debug: {msg: "{{ quince }}"}
        - command: ls quince
        - fail: {msg: quince}
        - {debug: {msg: quince}, failed_when: true}
    """
    output = project.play(playbook, "-vvv").stdout
    assert re.findall(r"under no_log: (.*)\.\nOrigin: .*/(\w+\.yml:\d+)", output) == [
        ("a template error", "all.yml:2"),
        ("an undefined variable", "site.yml:7"),
        ("a non-zero return code", "site.yml:8"),
        ("the action reported a failure", "site.yml:9"),
        ("`failed_when` was true", "site.yml:10"),
    ]
    assert "quince" not in output


def test_a_password_that_become_echoes_is_masked_in_the_error(project):
    sudo = project.write("sudo", "#!/bin/sh\necho you said plum-crumble >&2\nexit 1\n", 0o755)
    playbook = "[{hosts: a, gather_facts: false, tasks: [{command: id, become: true, become_user: nobody}]}]"
    run = project.play(playbook, "-e", f"ansible_become_exe={sudo} ansible_become_password=plum-crumble")
    assert "you said ********" in run.stdout
    assert "plum" not in run.stdout + run.stderr
