"""Mistakes in a playbook: each is named with its place, and none gives a traceback."""

import pytest

HEAD = "- hosts: a\n  gather_facts: false\n"


@pytest.mark.parametrize(
    ("rest", "place", "words"),
    [
        ("  taskz: []", "3:3", "Did you mean 'tasks'?"),
        ("  tasks:\n    - debug:\n      whenn: true", "5:7", "Did you mean 'when'?"),
        ("  tasks:\n    - lineinfil: {}", "4:7", "Did you mean 'lineinfile'?"),
        ("  tasks:\n    - debug:\n      ping:", "5:7", "Conflicting action statements"),
        ("  tasks:\n    - name: nothing", "4:7", "No module or action"),
        ("  tasks:\n    - just text", "4:7", "must be a dictionary"),
        ("  tasks: {debug: }", "3:10", "A list of tasks"),
        ("  tasks:\n    - {debug: , with_item: [1]}", "4:17", "Did you mean 'items'?"),
        ("  tasks:\n    - {debug: , loop: [1], loop_control: {lable: x}}", "4:43", "Did you mean 'label'?"),
        ("  tasks:\n    - {debug: , register: a-b}", "4:27", "Invalid variable name"),
        ("  tasks:\n    - {include_tasks: x.yml, become: true}", "4:30", "'apply'"),
        ("  tasks:\n    - {import_tasks: x.yml, loop: [1]}", "4:7", "Use 'include_tasks'"),
        ("  tasks:\n    - import_tasks: '{{ inventory_hostname }}.yml'", "4:7", "Use an include"),
        ("  tasks:\n    - meta: flush_handler", "4:7", "Did you mean 'flush_handlers'?"),
        ("  tasks:\n    - {debug: , become: perhaps}", "4:25", "must be a boolean"),
        ("  serial: some\n  tasks: [debug: ]", "3:11", "number or a percentage"),
        ("  strategy: lineer", "3:13", "Did you mean 'linear'?"),
        ("  vars: [a]", "3:9", "dictionary"),
    ],
)
def test_the_error_has_the_place_the_line_and_the_cause(project, rest, place, words):
    done = project.play(HEAD + rest)
    printed = done.stdout + done.stderr
    assert done.returncode in (1, 2, 4)
    assert f"site.yml:{place}" in printed
    assert (HEAD + rest).splitlines()[int(place.split(":")[0]) - 1] in printed
    assert words in printed
    assert "Traceback" not in printed


def test_all_that_is_missing_is_listed_at_once_before_any_task(project):
    done = project.play(
        """\
        - {hosts: a, gather_facts: false, tasks: [raw: touch ran]}
        - hosts: a
          roles: [someone.webserver]
          tasks:
            - acme.tools.widget: {}
            - import_tasks: absent.yml
            - {debug: , with_acme.other.things: [1]}
        """
    )
    for line in (3, 5, 6, 7):
        assert f"site.yml:{line}:" in done.stderr
    for command in ("role install someone.webserver", "collection install acme.tools", "collection install acme.other"):
        assert f"ansible-galaxy {command}" in done.stderr
    assert not (project.path / "ran").exists()


def test_a_missing_collection_s_filter_is_foreseen_but_does_not_stop_the_run(project):
    done = project.play(HEAD + "  tasks:\n    - raw: touch ran\n    - debug: {msg: '{{ 1 | acme.tools.twice }}'}")
    assert "site.yml:5" in done.stderr
    assert "ansible-galaxy collection install acme.tools" in done.stderr
    assert (project.path / "ran").exists()


def test_a_missing_vars_file_is_a_warning(project):
    done = project.play(HEAD + "  vars_files: [absent.yml]\n  tasks: [debug: ]")
    assert (done.returncode, "absent.yml" in done.stderr) == (0, True)


def test_an_excerpt_hides_a_password(project):
    done = project.play(HEAD + "  vars:\n    db_password: walnut: cake\n")
    assert "site.yml:4" in done.stderr
    assert "walnut" not in done.stderr


DOUBLING = {f"f{n}.yml": f"[import_tasks: f{n + 1}.yml, import_tasks: f{n + 1}.yml]" for n in range(40)}


@pytest.mark.parametrize(
    ("rest", "files"),
    [
        ("  tasks: [include_tasks: me.yml]", {"me.yml": "[include_tasks: me.yml, include_tasks: me.yml]"}),
        ("  tasks: [import_tasks: me.yml]", {"me.yml": "[import_tasks: me.yml]"}),
        ("  roles: [r]", {"roles/r/tasks/main.yml": "[include_role: {name: r}]"}),
        ("  roles: [r]", {"roles/r/tasks/main.yml": "[import_role: {name: r}]"}),
        ("  roles: [r]", {"roles/r/meta/main.yml": "dependencies: [s]", "roles/s/meta/main.yml": "dependencies: [r]"}),
        ("- import_playbook: site.yml", {}),
        ("  tasks: [import_tasks: f0.yml]", DOUBLING | {"f40.yml": "[debug: ]"}),
    ],
)
def test_endless_nesting_meets_a_limit(project, rest, files):
    for name, text in files.items():
        project.write(name, text)
    done = project.play(HEAD + rest)
    assert done.returncode == 1
    assert "limit" in done.stderr
