"""A run holds the variables that it can still use, and no more."""

import json
import re

import pytest

from support.cli import recap

SIZE = 2_000_000
TIMES = 40
LARGE = f"{{{{ 'x' * {SIZE} }}}}"

# A built-in lookup runs in the worker, whose parent is the nursery.
STATUS_FILES = {
    "worker": "{{ lookup('file', '/proc/self/status') }}",
    "nursery": r"{{ lookup('file', '/proc/' ~ worker | regex_search('(?<=PPid:\t)[0-9]+') ~ '/status') }}",
    "parent": r"{{ lookup('file', '/proc/' ~ nursery | regex_search('(?<=PPid:\t)[0-9]+') ~ '/status') }}",
}
OVERWRITING = {
    "register": {"command": "cat large", "register": "value"},
    "set_fact": {"set_fact": {"value": LARGE}},
    "facts": {"large_fact": None},
    "loop": {"set_fact": {"value": LARGE}, "loop": [1], "register": "result"},
    "failure": {"debug": {"msg": "{{ missing }}"}, "loop": [LARGE], "register": "value", "ignore_errors": True},
}


@pytest.mark.parametrize("kind", OVERWRITING)
def test_an_overwritten_value_is_freed(project, kind):
    project.write("large", "x" * SIZE)
    project.write("facts.json", json.dumps({"ansible_facts": {"value": "x" * SIZE}}))
    project.write("library/large_fact.sh", f"#!/bin/sh\n# WANT_JSON\ncat {project.path}/facts.json\n")
    measure = {"debug": {"msg": "{{ (worker ~ parent) | regex_findall('VmHWM:[^0-9]*([0-9]+)') | join('/') }} kB"}}
    overwrite = OVERWRITING[kind] | {"no_log": True}
    tasks = [*[overwrite] * 8, measure, *[overwrite] * TIMES, measure]
    output = project.play(json.dumps([{"hosts": "a", "gather_facts": False, "vars": STATUS_FILES, "tasks": tasks}]))
    assert recap(output.stdout)["a"]["ok"] == len(tasks)
    early, late = re.findall(r'"(\d+)/(\d+) kB"', output.stdout)
    for before, after in zip(early, late, strict=True):
        assert (int(after) - int(before)) * 1024 < SIZE * TIMES / 2


def test_reading_a_few_hosts_loads_no_other(project):
    project.write("hosts", "h[1:40] ansible_connection=local\n")
    for number in range(1, 41):
        project.write(f"host_vars/h{number}.yml", f"number: {number}\n")
    project.write("host_vars/h40.yml", "number: 39\nnumber: 40\n")  # It draws a warning when it is read.
    playbook = """
        - hosts: all
          gather_facts: false
          tasks:
            - debug: {msg: "sum {{ groups.all[:count | int] | map('extract', hostvars, 'number') | sum }}"}
        """
    few = project.play(playbook, "--limit", "h1", "-e", "count=6")
    assert "sum 21" in few.stdout
    assert "h40.yml" not in few.stderr
    every = project.play(playbook, "--limit", "h1", "-e", "count=40")
    assert "sum 820" in every.stdout
    assert "h40.yml" in every.stderr
