"""Loops over ssh, whose items share a round trip where none depends on the one before."""

import json
import re

import pytest

from support.cli import wait_until
from support.terminal import Terminal

TEN = list("abcdefghij")


@pytest.fixture
def host(fleet, project):
    fleet.add(["one"], fleet.user(sudo="nopasswd"))
    project.write("line.j2", "{{ item }}\n")
    project.write("library/learn", '#!/bin/sh\n# WANT_JSON\necho \'{"ansible_facts": {"learnt": "yes"}}\'\n', 0o755)
    return fleet


def run(host, *tasks):
    """For each task: the calls that it took, and its items' results."""
    first = {"file": {"path": "{{ playbook_dir }}/out", "state": "directory"}}
    host.write(first, *tasks, become=True, vars={"out": "{{ playbook_dir }}/out"})
    found = []
    for line in host.project.run("-i", "hosts.json", "site.yml", "--json", "-vvv").stdout.splitlines():
        event = json.loads(line)
        if event["event"] == "task_started":
            found.append([0, []])
        elif event["event"] == "item_finished":
            found[-1][1].append(event["result"])
        elif " CALL " in event.get("text", ""):
            found[-1][0] += 1
    return found[1:]


def test_each_loop_is_one_call_and_its_items_keep_their_order(host):
    tasks = [
        {"file": {"path": "{{ out }}/{{ item }}", "state": "directory"}},
        {"copy": {"content": "{{ item }}", "dest": "{{ out }}/{{ item }}/copied"}},
        {"template": {"src": "line.j2", "dest": "{{ out }}/{{ item }}/rendered"}, "diff": True},
        {"lineinfile": {"path": "{{ out }}/lines", "line": "{{ item }}", "create": True}, "when": "item != 'c'"},
        {"replace": {"path": "{{ out }}/lines", "regexp": "^{{ item }}$", "replace": "{{ item | upper }}"}},
        {"shell": "echo {{ item }}; test {{ item }} != b", "register": "said", "ignore_errors": True},
    ]
    found = run(host, *(task | {"loop": TEN} for task in tasks))
    assert [calls for calls, _ in found] == [1] * len(tasks)
    assert all([result["item"] for result in results] == TEN for _, results in found)
    assert (host.project.path / "out/lines").read_text().split() == list("ABDEFGHIJ")
    assert [result["diff"][0]["after"] for result in found[2][1]] == [f"{item}\n" for item in TEN]
    assert [(result["stdout"], result["failed"]) for result in found[5][1]] == [(item, item == "b") for item in TEN]


def test_an_item_that_may_depend_on_the_one_before_waits_for_it(host):
    host.project.write("first", "1")
    host.project.write("second", "stale")
    tasks = [
        {"command": "echo {{ so_far }}{{ item }}", "register": "r", "vars": {"so_far": "{{ r.stdout | default('') }}"}},
        {"shell": "printf {{ lookup('file', 'first') }}{{ item }} | tee {{ playbook_dir }}/first"},
        {"learn": {}, "when": "learnt is undefined"},
        {"command": "echo {{ item }}", "register": "said", "loop_control": {"break_when": "said.stdout == 'b'"}},
    ]
    moves = [["first", "second"], ["second", "third"]]
    chain = {"copy": {"src": "{{ item[0] }}", "dest": "{{ playbook_dir }}/{{ item[1] }}"}, "loop": moves}
    registered, looked_up, learnt, broken, _ = run(host, *(task | {"loop": TEN[:3]} for task in tasks), chain)
    assert registered[1][-1]["stdout"] == "abc"
    assert looked_up[1][-1]["stdout"] == "1abc"
    assert [result.get("skipped", False) for result in learnt[1]] == [False, True, True]
    assert broken[0] == len(broken[1]) == 2
    assert (host.project.path / "third").read_text() == "1abc"


def test_the_real_module_takes_its_turn_and_a_stale_agent_is_replaced(host):
    home = {"shell": "echo 'umask {{ item }}' > ~/.bashrc; echo $PPID", "become": False, "loop": ["077", "022", "027"]}
    larger = {"copy": {"content": "{{ 'x' * item }}", "dest": "{{ out }}/file"}, "loop": [1, 2, 200_000, 3, 4]}
    agents, sizes = run(host, home, larger)
    assert len({result["stdout"] for result in agents[1]}) == 3
    assert [result["size"] for result in sizes[1]] == larger["loop"]


def test_results_stream_and_a_cancel_spares_the_later_items(host, project):
    host.write(
        {"shell": "touch {{ playbook_dir }}/{{ item }}; test {{ item }} != b || sleep 600", "loop": TEN}, become=True
    )
    with Terminal.callboard(project, "-i", "hosts.json", "site.yml") as terminal:
        terminal.see("2/10")
        wait_until((project.path / "b").exists)
        terminal.reply("2/10", "c")
        terminal.reply("Cancel", "y")
        assert terminal.leave_screen() == 2
    assert sorted(path.name for path in project.path.glob("?")) == ["a", "b"]


def test_after_a_lost_link_no_item_runs_twice(host, project):
    script = "echo {{ item }} >> {{ out }}/ran; test {{ item }} != b || kill -9 $PPID"
    ((_, results),) = run(host, {"shell": script, "loop": TEN[:4], "ignore_errors": True, "ignore_unreachable": True})
    assert (project.path / "out/ran").read_text().split() == ["a", "b"]
    assert [bool(re.search("ended|lost", result["msg"])) for result in results] == [False, True, True, True]


def test_a_long_list_that_each_item_repeats_is_in_the_last_event_and_in_the_variables(project):
    task = {"set_fact": {"all": "{{ range(1000) | list }}"}, "loop": list(range(101)), "register": "made"}
    check = {"assert": {"that": "made.results[0].ansible_facts.all == all == range(1000) | list"}}
    project.write("site.yml", json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": [task, check]}]))
    done = project.run("site.yml", "--json")
    events = [event for event in map(json.loads, done.stdout.splitlines()) if event["event"] == "item_finished"]
    shown = [event["result"]["ansible_facts"]["all"] for event in events]
    assert (done.returncode, shown) == (0, ["(1,000 items; -v keeps them)"] * 100 + [list(range(1000))])
