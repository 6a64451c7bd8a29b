"""What the operator can do to a run that is under way."""

from callboard.core.commands import (
    Answer,
    CancelTask,
    Decline,
    DropHost,
    ResolveHold,
    ResolveProposal,
    SetForks,
    SetHold,
    SetPaused,
    Stop,
)
from callboard.core.events import (
    ChangeProposed,
    HostFinished,
    HostHeld,
    HostStarted,
    Output,
    QuestionAsked,
    Status,
    SteeringChanged,
)
from callboard.core.vault import encrypt

GATED = """
    - hosts: all
      gather_facts: false
      handlers: [{name: restart, debug: }]
      tasks:
        - {debug: , changed_when: true, notify: restart}
        - {name: gate, shell: "echo waiting; until test -e go; do sleep 0.05; done"}
        - {name: after, debug: }
    """


def at_the_gate(run, hosts="abc"):
    for host in hosts:
        run.expect(Output, host=host)


def test_a_pause_starts_nothing_new_until_it_is_lifted(project, drive):
    run = drive(GATED)
    at_the_gate(run)
    run.send(SetPaused(True))
    run.expect(SteeringChanged, paused=True)
    (project.path / "go").touch()
    assert {run.result("gate", host).status for host in "abc"} == {Status.CHANGED}
    run.send(SetForks(4))
    run.expect(SteeringChanged, forks=4)
    assert not run.seen(HostStarted, step=3)
    run.send(SetPaused(False))
    assert run.finish().exit_code == 0


def test_more_forks_take_effect_at_once(project, drive):
    run = drive(GATED, forks=1)
    at_the_gate(run, "a")
    assert len(run.seen(HostStarted, step=2)) == 1
    run.send(SetForks(3))
    at_the_gate(run, "bc")
    (project.path / "go").touch()
    assert run.finish().exit_code == 0


def test_cancel_fails_a_task_and_drop_takes_the_host_out(project, drive):
    run = drive(GATED)
    at_the_gate(run)
    run.send(CancelTask("a"))
    run.send(DropHost("b"))
    assert "cancelled" in run.result("gate", "a").result["msg"]
    assert run.result("gate", "b").status is Status.UNREACHABLE
    (project.path / "go").touch()
    recap = run.finish().recap
    assert (recap["a"].failed, recap["b"].unreachable, recap["c"].ok) == (1, 1, 4)


def test_a_gentle_stop_lets_running_tasks_finish_and_names_the_handlers(project, drive):
    run = drive(GATED)
    at_the_gate(run)
    run.send(Stop())
    run.expect(SteeringChanged, stopping=True)
    (project.path / "go").touch()
    end = run.finish()
    assert (end.exit_code, end.interrupted, end.recap["a"].ok, end.recap["a"].failed) == (99, True, 2, 0)
    assert {name: sorted(hosts) for name, hosts in end.pending_handlers.items()} == {"restart": ["a", "b", "c"]}


def test_stopping_now_cancels_running_tasks(drive):
    run = drive(GATED)
    at_the_gate(run)
    run.send(Stop(now=True))
    end = run.finish()
    assert (end.exit_code, end.recap["a"].failed) == (99, 1)


HOLDS = """
    - hosts: a
      gather_facts: false
      handlers: [{name: restart, debug: {msg: "{{ early }}"}}]
      tasks:
        - {set_fact: {early: kept}, changed_when: true, notify: restart}
        - name: typo
          command: echo {{ erly }}
          register: said
        - {name: after, debug: {var: said.stdout}}
    """


def test_a_retry_reads_the_edited_task_and_keeps_variables_and_handlers(project, drive):
    run = drive(HOLDS, hold=True)
    assert "Did you mean 'early'?" in run.expect(HostHeld).error
    project.write("site.yml", HOLDS.replace("erly }}", "early"))
    run.send(ResolveHold("a", "retry"))
    run.expect(HostHeld)
    project.write("site.yml", HOLDS.replace("erly", "early").replace("- name: typo", "- debug:\n        - name: typo"))
    run.send(ResolveHold("a", "retry"))
    assert run.result("after", "a").result["said.stdout"] == "kept"
    assert run.result("restart", "a").result["msg"] == "kept"
    assert run.finish().recap["a"].failed == 0


def test_a_retry_reads_the_edited_template(project, drive):
    project.write("t.j2", "{{ missing }}")
    run = drive("[{hosts: a, gather_facts: false, tasks: [template: {src: t.j2, dest: made}]}]", hold=True)
    run.expect(HostHeld)
    project.write("t.j2", "mended")
    run.send(ResolveHold("a", "retry"))
    assert run.finish().exit_code == 0
    assert (project.path / "made").read_text() == "mended"


def test_arguments_and_variables_can_be_changed_and_bad_yaml_keeps_the_host_held(drive):
    run = drive(HOLDS, hold=True)
    assert "{{ erly }}" in run.expect(HostHeld).arguments
    run.send(ResolveHold("a", "retry", arguments="cmd: [unclosed"))
    assert "<edited arguments>" in run.expect(HostHeld).error
    run.send(ResolveHold("a", "retry", arguments="cmd: echo {{ early }} {{ extra }}", variables="extra: 7"))
    assert run.result("after", "a").result["said.stdout"] == "kept 7"


def test_a_held_host_can_be_skipped_or_let_fail_and_planned_failures_are_not_held(drive):
    run = drive(
        """
        - hosts: a,b
          gather_facts: false
          tasks:
            - {fail: , ignore_errors: true}
            - {block: [fail: ], rescue: [debug: ]}
            - {name: real, fail: }
        """,
        hold=True,
    )
    assert {run.expect(HostHeld).task_id, run.expect(HostHeld).task_id} == {run.task_id("real")}
    run.send(ResolveHold("a", "skip"))
    run.send(ResolveHold("b", "fail"))
    recap = run.finish().recap
    assert (recap["a"].skipped, recap["a"].failed, recap["b"].failed) == (1, 0, 1)


def test_the_debugger_keyword_beats_the_hold_switch(project, drive):
    run = drive(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - {name: watched, debug: , debugger: always}
            - {fail: , debugger: never}
        """
    )
    assert run.expect(HostHeld).status is Status.OK
    run.send(SetHold(True))
    run.send(ResolveHold("a", "fail"))
    assert run.finish().exit_code == 2
    assert len(run.seen(HostHeld)) == 1


def test_confirm_shows_folded_diffs_and_runs_nothing_to_find_out(project, drive):
    project.write("c.txt", "new\n")
    run = drive(
        """
        - hosts: all
          gather_facts: false
          tasks:
            - debug:
            - {copy: {content: "new\\n", dest: "{{ inventory_hostname }}.txt"}, changed_when: false}
            - {name: blind, shell: "touch ran", check_mode: false}
        """,
        confirm=True,
    )
    proposal = run.expect(ChangeProposed)
    assert sorted(host for preview in proposal.previews for host in preview.hosts) == ["a", "b"]
    assert proposal.previews[0].diffs[0]["after"] == "new\n"
    assert not (project.path / "a.txt").exists()
    run.send(ResolveProposal(proposal.id, True))
    proposal = run.expect(ChangeProposed)
    assert [(preview.hosts, "no check mode" in preview.note) for preview in proposal.previews] == [
        (("a", "b", "c"), True)
    ]
    run.send(ResolveProposal(proposal.id, False))
    assert run.result("blind", "a").status is Status.SKIPPED
    assert run.finish().exit_code == 0
    assert (project.path / "a.txt").read_text() == "new\n"
    assert not (project.path / "ran").exists()


def test_hosts_behind_a_locked_vars_file_wait_and_give_up_their_slot(project, drive):
    project.write("host_vars/a.yml", encrypt(b"word: almond-paste\n", b"pw"))
    project.write("host_vars/b.yml", encrypt(b"word: almond-paste\n", b"pw"))
    run = drive(
        "[{hosts: all, gather_facts: false, tasks: [{name: use, debug: {msg: '{{ word | default(0) }}'}}]}]", forks=1
    )
    question = run.expect(QuestionAsked)
    assert run.result("use", "c").status is Status.OK
    assert len(run.seen(HostFinished)) == 1
    run.send(Answer(question.id, "pw"))
    assert [run.result("use", host).result["msg"] for host in "ab"] == ["almond-paste"] * 2


def test_declining_a_vars_file_s_vault_fails_only_its_hosts(project, drive):
    project.write("host_vars/a.yml", encrypt(b"word: almond-paste\n", b"pw"))
    run = drive("[{hosts: all, gather_facts: false, tasks: [debug: ]}]")
    run.send(Decline(run.expect(QuestionAsked).id))
    assert {host: counts.failed for host, counts in run.finish().recap.items()} == {"a": 1, "b": 0, "c": 0}
