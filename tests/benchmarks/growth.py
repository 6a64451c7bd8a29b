#!/usr/bin/env python3
"""How time and memory grow with hosts, tasks and output. Runs the `callboard` on PATH; Linux only."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

WORKLOADS = Path(__file__).resolve().parent / "workloads"
CONTROLLER_TASKS = [
    {"set_fact": {"count": "{{ count | default(0) + 1 }}"}},
    {"debug": {"msg": "{{ inventory_hostname }} is at {{ count }}"}, "register": "said"},
    {"assert": {"that": "said is succeeded", "quiet": True}},
    {"debug": {"var": "zone"}, "when": "zone == 'a'"},
    {"set_fact": {"last": "{{ item }}"}, "loop": [1, 2]},
]


def numbers(count):
    return f"{{{{ range({count}) | list }}}}"


def reads_results(count):
    return [
        {"debug": {"msg": "{{ item }}"}, "loop": numbers(count), "register": "r"},
        {"debug": {"msg": "{{ r.results[item].msg }}"}, "loop": numbers(count)},
    ]


def extended_loop(count):
    return [{"debug": {"msg": "{{ ansible_loop.index }}"}, "loop": numbers(count), "loop_control": {"extended": True}}]


def distinct_names(count):
    return [{"set_fact": {f"fact{number}": number}, "register": f"result{number}"} for number in range(count)]


def growing_list(count):
    return [{"set_fact": {"all": "{{ all | default([]) + [{'name': item}] }}"}, "loop": numbers(count)}]


def extracts_facts():
    """Each host has facts of about 25 KB, and reads one value of every host."""
    device = {f"feature{number}": "off [fixed]" for number in range(60)}
    interface = {"features": device, "ipv4": {"address": "10.0.0.1"}}
    names = [f"ansible_eth{number}" for number in range(15)]
    addresses = "groups.all | map('extract', hostvars, ['ansible_eth0', 'ipv4', 'address'])"
    # Through JSON, since what is written in a playbook is heavier: it remembers its place.
    gather = {"set_fact": dict.fromkeys(names, "{{ text | from_json }}"), "vars": {"text": json.dumps(interface)}}
    return [gather, {"assert": {"that": f"{addresses} | length > 0", "quiet": True}}]


def controller_memory(root):
    """The summed resident size of a process and of its forks, in MB. Agents and commands stand for the hosts."""
    total, pids = 0, [root]
    with suppress(OSError):
        command = Path(f"/proc/{root}/cmdline").read_bytes()
        for pid in pids:
            with suppress(OSError):
                if Path(f"/proc/{pid}/cmdline").read_bytes() == command:
                    total += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                    for children in Path(f"/proc/{pid}/task").glob("*/children"):
                        pids += map(int, children.read_text().split())
    return total * os.sysconf("SC_PAGE_SIZE") / 1e6


def run(hosts, playbook, *, watch_memory=False):
    """Seconds, or the peak of memory. `playbook` is a workload's name or a list of tasks."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nodes = {f"node{n}": {"node_id": n, "zone": "abc"[n % 3]} for n in range(hosts)}
        shared = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": nodes, "vars": shared}}))
        path = WORKLOADS / f"{playbook}.yml" if isinstance(playbook, str) else folder / "site.yml"
        if not isinstance(playbook, str):
            path.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": playbook}]))
        command = [shutil.which("callboard"), "-i", "hosts.json", "-f", "10", path]
        environment = {"PATH": os.environ["PATH"], "HOME": name, "LANG": "C.UTF-8"}
        with (folder / "output").open("w") as output:
            started, peak = time.monotonic(), 0
            process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output)
            while watch_memory and process.poll() is None:
                peak = max(peak, controller_memory(process.pid))
                time.sleep(0.05)
            if process.wait():
                sys.exit(f"The run failed:\n{(folder / 'output').read_text()[-2000:]}")
        return peak if watch_memory else time.monotonic() - started


def seconds(hosts, playbook):
    return median(run(hosts, playbook) for _ in range(3))


def compare(what, small, large, unit):
    print(f"{what}: {small:.2f} to {large:.2f} {unit}, {large / small:.1f} times", flush=True)


def compare_both(what, small, large):
    compare(what, seconds(*small), seconds(*large), "s")
    compare(what, run(*small, watch_memory=True), run(*large, watch_memory=True), "MB")


def main():
    compare("logic, 100 to 1,000 hosts", seconds(100, "logic"), seconds(1000, "logic"), "s")
    compare(
        "100 hosts, 50 to 500 tasks", seconds(100, CONTROLLER_TASKS * 10), seconds(100, CONTROLLER_TASKS * 100), "s"
    )
    compare("hostvars, 100 to 1,000 hosts", seconds(100, "hostvars"), seconds(1000, "hostvars"), "s")
    compare("an include for each host, 160 to 800 hosts", seconds(160, "includes"), seconds(800, "includes"), "s")
    compare_both("`r.results[item]`, 400 to 4,000 items", (1, reads_results(400)), (1, reads_results(4000)))
    compare_both("`extended`, 400 to 4,000 items", (1, extended_loop(400)), (1, extended_loop(4000)))
    compare_both("500 to 5,000 names", (1, distinct_names(500)), (1, distinct_names(5000)))
    compare_both("a growing list, 400 to 4,000 items", (1, growing_list(400)), (1, growing_list(4000)))
    compare_both("`extract`, 50 to 500 hosts", (50, extracts_facts()), (500, extracts_facts()))
    compare_both("5 tasks, 1,000 to 10,000 hosts", (1000, CONTROLLER_TASKS), (10_000, CONTROLLER_TASKS))
    started = time.monotonic()
    peak = run(2000, CONTROLLER_TASKS * 10, watch_memory=True)
    print(f"2,000 hosts by 50 tasks: {peak:.0f} MB, {time.monotonic() - started:.0f} s", flush=True)
    talker = [{"shell": "head -c 375000 /dev/urandom | base64"}]
    small, large = (run(10, talker * count, watch_memory=True) for count in (10, 100))
    compare("output, 50 to 500 MB", small, large, "MB")


if __name__ == "__main__":
    main()
