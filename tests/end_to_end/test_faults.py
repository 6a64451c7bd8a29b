"""Hosts that break in different ways, beside one that does not, through the real command."""

import json
import os
import signal

from support.cli import recap, wait_until
from support.fleet import outcomes


def test_each_fault_costs_only_its_host_and_no_task_is_sent_twice(fleet):
    cut, marks = fleet.user(sudo="nopasswd"), fleet.project.path / "marks"
    fleet.add(["cut"], cut, ansible_ssh_retries=3)
    fleet.add(["sound"], fleet.user(sudo="nopasswd"))
    fleet.add(["bare"], fleet.user(sudo="nopasswd"), ansible_python_interpreter="/no/python")
    fleet.add(["down"], "nobody", ansible_port=1)
    fleet.write(
        {"shell": f"echo {{{{ inventory_hostname }}}} >>{marks}; {{{{ 'sleep 615' * (ansible_user == '{cut}') }}}}"},
        {"command": r"printf 'caf\351 \173\173 1 + 1 }}'", "register": "odd"},
        {"debug": {"msg": "got {{ odd.stdout }}"}},
        become=True,
    )
    run = fleet.project.start("-i", "hosts.json", "site.yml")
    wait_until(lambda: "sleep 615" in fleet.machine.processes("root").values())
    for pid, command in fleet.machine.processes(cut).items():
        if command.startswith("sshd"):
            os.kill(pid, signal.SIGKILL)
    output, _ = run.communicate()
    assert run.returncode == 4
    assert outcomes(recap(output)) == {"cut": "unreachable", "down": "unreachable", "bare": "failed", "sound": "ok"}
    assert sorted(marks.read_text().split()) == ["cut", "sound"]
    assert "got caf" in output and "{{ 1 + 1 }}" in output
    (bare,) = [json.loads(line.partition("=> ")[2]) for line in output.splitlines() if line.startswith("fatal: [bare]")]
    assert (bare["msg"], bare["rc"]) == ("The module interpreter '/no/python' was not found.", 127)
    wait_until(lambda: "sleep 615" not in fleet.machine.processes("root").values(), "the cut-off command to end")


def test_an_endless_line_is_cut_and_said_to_be_and_the_screen_still_answers(fleet):
    fleet.add("a", fleet.user(), ansible_password="to-be-masked")
    fleet.write(
        {"shell": r"head -c 200000000 /dev/zero | tr '\0' x", "register": "flood"},
        {"assert": {"that": ["flood.truncated", "flood.stdout | length == 16 * 1024 * 1024"]}},
    )
    with fleet.screen() as terminal:
        assert terminal.leave_screen() == 0
    assert len(terminal.bytes) < 2_000_000
