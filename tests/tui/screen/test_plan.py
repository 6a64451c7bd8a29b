"""Plan and apply, on a real terminal with local hosts."""

import json

from support.terminal import ENTER, Terminal

PLAYBOOK = """
- hosts: all
  gather_facts: false
  tasks:
    - name: Configure
      template: {src: conf.j2, dest: "{{ playbook_dir }}/{{ inventory_hostname }}.conf"}
      notify: Restart
    - name: Migrate
      command: touch {{ inventory_hostname }}.migrated
      tags: [never, migrate]
    - name: Only for real
      file: {path: "{{ inventory_hostname }}.late", state: directory}
      when: not ansible_check_mode
      tags: [never, late]
  handlers:
    - name: Restart
      file: {path: "{{ inventory_hostname }}.restarted", state: directory}
"""


def plan(project, *flags):
    project.write("site.yml", PLAYBOOK)
    project.write("conf.j2", "port = 443\n")
    return Terminal.callboard(project, "-i", "hosts", "site.yml", "--check", *flags)


def made(project, ending):
    return sorted(path.stem for path in project.path.glob(f"*.{ending}"))


def apply(terminal, key=ENTER):
    terminal.reply("Finished", "A")
    terminal.reply("Apply the plan on", key)
    terminal.see_no("Apply the plan on")


def test_what_was_reviewed_goes_through_with_its_handlers(project):
    with plan(project) as terminal:
        terminal.see("Would change 2 paths on 3 hosts")
        assert terminal.screen.count("+port = 443") == 1 and not made(project, "conf")
        apply(terminal)
        terminal.until(lambda: len(made(project, "restarted")) == 3)
        assert terminal.leave_screen() == 0
        assert "differs from the plan" not in terminal.text
    assert made(project, "conf") == ["a", "b", "c"]


def test_an_edited_template_is_held_and_the_rest_can_be_accepted(project):
    with plan(project, "-t", "all,late") as terminal:
        terminal.see("Finished")
        project.write("conf.j2", "port = 8443\n")
        apply(terminal)
        terminal.see("(?s)differs from the plan.*port = 8443")
        assert not made(project, "conf")
        terminal.reply("differs from the plan", "r")
        terminal.reply("unseen and unasked", "y")
        assert terminal.leave_screen() == 0
    assert (project.path / "a.conf").read_text() == "port = 8443\n" and len(made(project, "late")) == 3


def test_what_the_dry_run_could_not_see_is_held(project):
    with plan(project, "-t", "migrate,late") as terminal:
        terminal.see("(?s)Cannot be known in a dry run.*Migrate")
        apply(terminal)
        terminal.reply("(?s)differs from the plan  Migrate.*could not see", "s")
        terminal.reply("(?s)differs from the plan  Only for real.*does not have this change", "s")
        assert terminal.leave_screen() == 0
    assert not made(project, "migrated") and not made(project, "late")


def test_listed_tasks_can_be_agreed_to_on_marked_hosts_alone(project):
    with plan(project, "-t", "migrate") as terminal:
        terminal.reply("Finished", "h ")
        apply(terminal, "t")
        terminal.until(lambda: made(project, "migrated"))
        assert terminal.leave_screen() == 0
    assert made(project, "migrated") == ["a"]


def test_diffs_for_the_screen_change_no_result_and_reach_no_journal(project):
    project.write("latin", "café\n".encode("latin-1"))
    project.write(
        "site.yml",
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {file: {path: out, state: absent}, diff: false}
            - {file: {path: out, state: directory}, register: directory}
            - {copy: {content: "first-text\\n", dest: out/new}, register: copied}
            - {lineinfile: {path: out/new, line: second-text}, register: edited}
            - {ini_file: {path: out/ini, section: s, option: o, value: v}, register: real}
            - {copy: {src: latin, dest: out/latin}}
            - {copy: {content: "tea\\n", dest: out/latin}, register: latin}
            - {copy: {content: "forbidden-text\\n", dest: out/hidden}, diff: false}
            - copy:
                content: "{{ [directory, copied, edited, real, latin] | map('dict2items') | flatten
                    | rejectattr('key', 'in', ['src']) | sort(attribute='key') | to_json }}"
                dest: "{{ results }}"
              diff: false
        """,
    )
    assert project.run("-i", "hosts", "site.yml", "-e", "results=plain.json", "--no-journal").returncode == 0
    with Terminal.callboard(project, "-i", "hosts", "site.yml", "-e", "results=screen.json") as terminal:
        terminal.reply("Finished", "C")
        terminal.see(r"(?s)\+first-text.*\+second-text")
        assert "forbidden-text" not in terminal.screen
        assert terminal.leave_screen() == 0
    plain, screen = (json.loads((project.path / name).read_text()) for name in ("plain.json", "screen.json"))
    assert screen == plain
    (journal,) = project.home.glob(".local/state/callboard/runs/*")
    assert "first-text" not in journal.read_text()
    assert "out/new" in project.run("changes").stdout
