"""`callboard exec`. The expected texts and exit codes are those of `ansible` 2.19."""

import json

import pytest

PONG = 'a | SUCCESS => {\n    "changed": false,\n    "ping": "pong"\n}\n'
DOWN = "down ansible_connection=ssh ansible_host=127.0.0.1 ansible_port=1\n"


@pytest.mark.parametrize(
    ("args", "code", "printed"),
    [
        (["a", "-m", "ping"], 0, PONG),
        (["a", "-m", "ping", "-a", '{"data": "{{ word }}"}', "-e", "word=pong"], 0, PONG),
        (["a", "-a", "echo hi"], 0, "a | CHANGED | rc=0 >>\nhi\n"),
        (["a", "-a", "echo hi", "-C"], 0, "a | SKIPPED\n"),
        (["a", "-m", "shell", "-a", "seq 2; echo e >&2", "-o"], 0, "a | CHANGED | rc=0 | (stdout) 1\\n2 (stderr) e\n"),
        (["all", "-l", "b,c", "--list-hosts"], 0, "  hosts (2):\n    b\n    c\n"),
        (["nobody", "-m", "ping"], 0, ""),
        (["a", "-m", "ping", "-l", "b"], 1, ""),
        (["a"], 5, ""),
    ],
)
def test_output_and_exit_code(project, args, code, printed):
    done = project.run("exec", "-i", "hosts", *args, ANSIBLE_RUN_TAGS="for_playbooks")
    assert (done.returncode, done.stdout) == (code, printed), done.stderr


@pytest.mark.parametrize(
    ("args", "ending"),
    [
        (["-m", "shell", "-a", "echo out; exit 3"], "a | FAILED | rc=3 >>\noutnon-zero return code\n"),
        (
            ["-a", "sleep 60", "--task-timeout", "1"],
            "a | FAILED | rc=-1 >>\nTask failed: Timed out after 1 second(s).\n",
        ),
        (["-m", "absent"], """No module named 'absent' was found."\n}\n"""),
    ],
)
def test_a_failed_host_gives_2(project, args, ending):
    done = project.run("exec", "-i", "hosts", "a", *args)
    assert (done.returncode, done.stdout[-len(ending) :]) == (2, ending)


def test_an_unreachable_host_gives_4_and_each_result_goes_in_the_tree(project):
    project.write("down", DOWN)
    done = project.run("exec", "-i", "hosts", "-i", "down", "a,down", "-m", "ping", "-o", "-t", "tree")
    lines = sorted(done.stdout.splitlines())
    assert (done.returncode, lines[0]) == (4, 'a | SUCCESS => {"changed": false,"ping": "pong"}')
    assert lines[1].startswith("down | UNREACHABLE!: ")
    assert (project.path / "tree/a").read_text() == '{"changed": false, "ping": "pong"}'
    assert json.loads((project.path / "tree/down").read_text())["unreachable"] is True


def test_playbook_dir_brings_its_variables(project):
    project.write("book/group_vars/all.yml", "word: pong")
    args = "exec", "-i", "hosts", "a", "-m", "ping", "-a", "data={{ word }}", "--playbook-dir", "book"
    assert project.run(*args).stdout == PONG


@pytest.mark.parametrize("name", ["exec", "shims"])
def test_a_playbook_of_the_commands_name_still_runs(project, name):
    project.write(name, "- {hosts: a, gather_facts: false, tasks: [debug: msg=played]}")
    assert '"msg": "played"' in project.run(name, "-i", "hosts").stdout
