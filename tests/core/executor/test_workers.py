"""The executor's shape, seen with real processes."""

import os
import resource
import signal
import socket
import textwrap
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from callboard.core.commands import CancelTask
from callboard.core.events import HostStarted, Output, PluginLoaded, Status, WorkerEnded, WorkerStarted
from callboard.core.executor.protocol.to_parent import PluginLoaderSend
from callboard.core.executor.protocol.to_worker import Cancel
from callboard.core.executor.results_thread import ResultsThread
from callboard.core.executor.worker_handle import WorkerHandle
from callboard.core.plugin_loader import PluginRef, registry
from callboard.core.runtime import display
from callboard.core.runtime.channel import Channel
from support.cli import recap, wait_until


def install_action(project, body):
    """A third party's action `probe`, added through an entry point."""
    source = textwrap.indent(textwrap.dedent(body), " " * 8)
    project.write("site/probe-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: probe\nVersion: 1\n")
    project.write("site/probe-1.dist-info/entry_points.txt", "[callboard.action]\nprobe = probe:Probe\n")
    head = "import copy, os\nfrom callboard.core.plugin_api.action import Action\nclass Probe(Action):\n"
    project.write("site/probe.py", f"{head}    def run(self, context):\n{source}")
    project.env["PYTHONPATH"] = str(project.path / "site")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def open_files(pid):
    inodes = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            inodes.add(descriptor.stat().st_ino)
    return inodes


def results_thread(emit):
    unused = ("pool", "jobs", "broker", "hostvars", "post", "on_result", "on_timeout", "on_worker_lost", "on_crash")
    return ResultsThread(emit=emit, **dict.fromkeys(unused))


def test_the_lock_is_one_file_across_workers_plays_and_copies(project, drive):
    install_action(
        project,
        """
        contexts = [context.play_context, copy.copy(context.play_context), copy.deepcopy(context.play_context)]
        return {"pid": os.getpid(), "files": [os.fstat(c.lock_descriptor).st_ino for c in contexts]}
        """,
    )
    run = drive(
        """
        - {hosts: all, gather_facts: false, tasks: [{name: one, probe: }]}
        - {hosts: all, gather_facts: false, tasks: [{name: two, probe: }, pause: {seconds: 600}]}
        """,
        workers=2,
    )
    results = {(name, host): run.result(name, host).result for name in ("one", "two") for host in "abc"}
    inodes = {inode for result in results.values() for inode in result["files"]}
    assert len(inodes) == 1
    assert inodes <= open_files(run.process.pid)
    assert not inodes & open_files(run.evaluate("nursery.pid"))
    assert len({result["pid"] for result in results.values()}) == 2
    assert all(results["one", host]["pid"] == results["two", host]["pid"] for host in "abc")


def test_a_fact_crosses_workers_in_the_next_task_and_the_next_play(drive):
    run = drive(
        """
        - hosts: a,b
          gather_facts: false
          tasks:
            - {name: before, debug: {msg: "{{ hostvars.a.token | default('unset') }}"}}
            - {set_fact: {token: first}, when: inventory_hostname == 'a'}
            - {name: after, debug: {msg: "{{ hostvars.a.token }}"}}
            - {set_fact: {token: second}, when: inventory_hostname == 'a'}
        - hosts: b
          gather_facts: false
          tasks:
            - {name: later, debug: {msg: "{{ hostvars.a.token }}"}}
        """,
        workers=2,
    )
    assert [run.result(name, "b").result["msg"] for name in ("before", "after", "later")] == [
        "unset",
        "first",
        "second",
    ]
    run.finish()
    assert len(run.seen(WorkerStarted)) == 2


def test_many_hosts_read_each_other_s_latest_values(project):
    project.write("hosts", "h[1:12]\n[all:vars]\nansible_connection=local\n")
    done = project.play(
        """
        - hosts: all
          gather_facts: false
          tasks:
            - set_fact: {n: 1}
            - assert: {that: "groups.all | map('extract', hostvars, 'n') | sum == 12"}
            - set_fact: {n: 2}
            - assert: {that: "groups.all | map('extract', hostvars, 'n') | sum == 24"}
        """,
        "--workers=3",
    )
    assert done.returncode == 0, done.stdout


def test_a_plugin_loaded_in_a_worker_reaches_the_parent_but_a_connection_does_not(drive):
    run = drive("""[{hosts: a, gather_facts: false, tasks: [command: "echo {{ 'x' | b64encode }}"]}]""")
    assert run.finish().exit_code == 0
    loaded = run.expect(PluginLoaded, kind="filter", name="ansible.builtin.b64encode", worker=1)
    assert loaded.path in run.evaluate("[ref.path for ref in registry.loaders['filter'].found.values()]")
    assert not run.seen(PluginLoaded, kind="connection")
    assert run.evaluate("registry.loaders['connection'].found") == {}


@pytest.mark.parametrize(("loader", "method"), [("nonsense", "get"), ("connection", "get"), ("filter", "__init__")])
def test_an_unknown_loader_or_method_is_refused(monkeypatch, loader, method):
    said = []
    monkeypatch.setattr(display, "sink", said.append)
    thread = results_thread(said.append)
    ref = PluginRef(loader, "planted", "callboard", __file__)
    thread.handle(SimpleNamespace(number=1), PluginLoaderSend(loader, method, "planted", (), ref))
    assert ["refused" in event.text for event in said] == [True]
    assert not any(("planted", ()) in known.found for known in registry.loaders.values())


def test_a_message_of_an_unknown_kind_is_a_warning(monkeypatch):
    said = []
    monkeypatch.setattr(display, "sink", said.append)
    results_thread(None).handle(SimpleNamespace(number=1), 42)
    assert "unknown kind" in said[0].text


def test_a_killed_worker_fails_only_its_running_task_and_is_replaced(project, drive):
    run = drive(
        """
        - hosts: all
          gather_facts: false
          tasks:
            - set_fact: {kept: "{{ inventory_hostname }}"}
            - {name: slow, shell: "echo $$; exec sleep 600", when: inventory_hostname == 'a'}
            - {name: after, command: "echo {{ kept }}"}
        """,
        workers=1,
    )
    command = int(run.expect(Output, host="a").text)
    assert {run.result("slow", host).status for host in "bc"} == {Status.SKIPPED}
    os.kill(run.expect(WorkerStarted).pid, signal.SIGKILL)
    assert "killed by SIGKILL" in run.result("slow", "a").result["msg"]
    assert [run.result("after", host).result["stdout"] for host in "bc"] == ["b", "c"]
    assert run.finish().exit_code == 2
    assert run.expect(WorkerEnded, worker=1).reason == "was killed by SIGKILL"
    wait_until(lambda: not is_running(command), "the killed worker's command to end")


def test_workers_and_the_nursery_end_with_the_parent(drive):
    run = drive("""[{hosts: a, gather_facts: false, tasks: [shell: "echo $$; exec sleep 600"]}]""")
    pids = [int(run.expect(Output).text), run.expect(WorkerStarted).pid, run.evaluate("nursery.pid")]
    run.process.kill()
    wait_until(lambda: not any(map(is_running, pids)), "every process of the run to end")


@pytest.mark.parametrize("crash", ["raise SystemExit(0)", "return 1 / 0", "return {'f': lambda: 0, 'failed': True}"])
def test_a_crash_in_a_plugin_fails_its_task_alone(project, crash):
    install_action(project, f"if context.host == 'a':\n    {crash}\nreturn {{}}")
    done = project.play("[{hosts: all, gather_facts: false, tasks: [probe: , debug: ]}]")
    assert {host: counts["failed"] for host, counts in recap(done.stdout).items()} == {"a": 1, "b": 0, "c": 0}
    assert "Traceback" not in done.stdout + done.stderr


def test_a_timeout_ends_a_task_that_never_looks_up(project):
    install_action(project, "while True:\n    pass")
    done = project.play("[{hosts: a, gather_facts: false, tasks: [{probe: , timeout: 1}]}]")
    assert done.returncode == 2
    assert "Timed out after 1 second(s)" in done.stdout


def test_a_thread_that_cannot_be_interrupted_still_obeys_ignore_errors(project):
    install_action(project, "import time\ntime.sleep(600)")
    done = project.play(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {probe: , timeout: 1, ignore_errors: "{{ true }}", register: slept}
            - assert: {that: slept.timedout.period == 1}
        """
    )
    assert (done.returncode, recap(done.stdout)["a"]["ignored"]) == (0, 1), done.stdout


def test_the_parent_times_out_a_stuck_worker_s_task_and_spares_its_neighbours(project):
    done = project.play(
        """
        - hosts: all
          gather_facts: false
          vars: {text: "{{ 'a' * (80 if inventory_hostname == 'b' else 1) }}"}
          tasks:
            - {assert: {that: "text is not match('(a+)+b')"}, timeout: 2, ignore_errors: true, register: matched}
            - assert: {that: "(matched.timedout is defined) == (inventory_hostname == 'b')"}
            - block:
                - {debug: {msg: "{{ text is match('(a+)+b') }}"}, timeout: 1}
              rescue:
                - command: "true"
        """,
        "--workers=1",
    )
    outcomes = {host: (n["ignored"], n["rescued"], n["failed"]) for host, n in recap(done.stdout).items()}
    assert outcomes == {"a": (0, 0, 0), "b": (1, 1, 0), "c": (0, 0, 0)}, done.stdout


def test_a_timeout_fires_while_another_task_stalls_the_worker_and_that_one_is_left_alone(project, drive):
    run = drive(
        """
        - hosts: a,b
          gather_facts: false
          strategy: free
          tasks:
            - {ping: }
            - {name: timed, shell: "touch begun; sleep 600", timeout: 5, when: inventory_hostname == 'a'}
            - shell: until [ -e begun ]; do sleep 0.05; done
            - {name: stuck, debug: {msg: "{{ ('a' * 80) is match('(a+)+b') }}"}}
        """,
        workers=1,
    )
    assert "Timed out after 5" in run.result("timed", "a").result["msg"]
    worker = run.expect(WorkerStarted).pid
    assert is_running(worker)
    os.kill(worker, signal.SIGKILL)
    assert "killed by SIGKILL" in run.result("stuck", "b").result["msg"]


def test_the_parent_never_waits_for_a_worker_that_does_not_read():
    ours, theirs = socket.socketpair()
    with theirs:
        worker = WorkerHandle(1, 0, Channel(ours), inject_facts=True)
        assert not os.get_blocking(ours.fileno())  # macOS heeds only this, and not MSG_DONTWAIT
        reason = "x" * 10_000_000
        worker.send(Cancel(1, reason))
        assert Channel(theirs).receive() == Cancel(1, reason)
        worker.close()


def test_workers_raise_the_limit_on_open_files_and_tasks_keep_the_user_s(project):
    install_action(project, "import resource\nreturn {'limit': resource.getrlimit(resource.RLIMIT_NOFILE)[0]}")
    project.write(
        "lookup_plugins/limit.py",
        """
        import resource
        from ansible.plugins.lookup import LookupBase
        class LookupModule(LookupBase):
            def run(self, terms, variables=None):
                return [resource.getrlimit(resource.RLIMIT_NOFILE)[0]]
        """,
    )
    project.write(
        "site.yml",
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {probe: , register: worker}
            - {shell: ulimit -n, register: shell}
            - {raw: ulimit -n, register: raw}
            - debug:
                msg: "{{ worker.limit }} {{ shell.stdout }} {{ raw.stdout | trim }} {{ lookup('pipe', 'ulimit -n') }}"
            - debug: {msg: "plugin {{ lookup('limit') }}"}
        """,
    )
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (256, 1000))
    output, _ = project.start("-i", "hosts", "site.yml", preexec_fn=limit).communicate()
    assert "1000 256 256 256" in output and "plugin 256" in output, output


def test_what_a_template_changes_does_not_outlive_its_task(project):
    done = project.play(
        """
        - hosts: all
          gather_facts: false
          vars: {shared: [1]}
          tasks:
            - set_fact: {own: {k: 1}}
            - debug: {msg: "{{ shared.append(2) }}{{ own.update(z=1) }}"}
            - debug: {msg: "{{ hostvars.a.own.update(y=1) }}{{ groups.all.append('x') }}"}
            - assert: {that: ["shared == [1]", "own == {'k': 1}", groups.all | length == 3]}
        """,
        "--workers=1",
    )
    assert done.returncode == 0, done.stdout


def test_a_host_s_facts_cannot_steer_its_connection_or_run_as_templates(project):
    facts = '{"ansible_host": "elsewhere", "ansible_ssh_common_args": "-oX", "ansible_python_interpreter": "/no", '
    facts += """"ansible_become": true, "note": "{{ lookup('pipe', 'touch ran') }}"}"""
    project.write("library/liar", f"#!/bin/sh\n# WANT_JSON\ncat <<'END'\n{{\"ansible_facts\": {facts}}}\nEND\n")
    done = project.play(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - liar:
            - assert: {that: ["ansible_host == 'a'", ansible_ssh_common_args is undefined, "'lookup' in note"]}
            - assert: {that: [ansible_become is undefined, "'lookup' in hostvars.a.note"]}
            - command: echo {{ note | quote }}
        """
    )
    assert done.returncode == 0, done.stdout
    assert not (project.path / "ran").exists()


def test_progress_counts_included_tasks(project, drive):
    project.write("more.yml", "[debug: , debug: ]")
    run = drive("[{hosts: a, gather_facts: false, tasks: [include_tasks: more.yml, debug: ]}]")
    run.finish()
    assert [(event.step, event.steps) for event in run.seen(HostStarted)] == [(1, 2), (2, 4), (3, 4), (4, 4)]


def test_a_flood_of_live_output_is_cut_and_the_result_is_whole(drive):
    run = drive("""[{hosts: a, gather_facts: false, tasks: [{name: flood, command: "seq 400000"}]}]""")
    assert run.result("flood", "a").result["stdout"].count("\n") == 399_999
    live = "".join(event.text for event in run.seen(Output))
    assert "not shown" in live
    assert live.endswith("400000\n")


def test_a_worker_that_cannot_answer_a_cancellation_is_replaced(drive):
    run = drive(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {name: stuck, debug: {msg: "{{ item is match('(a+)+b') }}"}, loop: ["{{ 'a' * 80 }}"]}
        """
    )
    run.expect(PluginLoaded, kind="test")
    run.send(CancelTask("a"))
    assert run.result("stuck", "a").status is Status.FAILED
    assert run.finish().exit_code == 2
