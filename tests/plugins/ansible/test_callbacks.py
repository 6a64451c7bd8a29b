"""Callback plugins written for Ansible. The expected calls and reports are those of ansible-playbook 2.19."""

import json
import signal
import textwrap
from xml.etree import ElementTree

import pytest

from callboard.core.vault.envelope import encrypt
from support.cli import Project, recap, wait_until
from support.terminal import Terminal

TOUCHES = "- {hosts: a, gather_facts: false, tasks: [copy: {content: '', dest: touched}]}\n"
BUSY = """
    - name: Busy
      hosts: a
      gather_facts: false
      roles: [web]
      tasks:
        - {name: Loop, debug: {msg: "{{ item }}"}, loop: [1, 2], when: item == 1}
        - {name: Secret, command: "echo hush {{ item }}", loop: [hush], no_log: true, notify: topic}
        - {name: Retried, command: "false", retries: 1, delay: 0, ignore_errors: true, delegate_to: b}
        - {name: Include, include_tasks: more.yml}
        - {name: Diff, copy: {content: new, dest: file}, diff: true}
        - meta: noop
      handlers: [{name: Handler, ping: , listen: topic}]
    - hosts: nobody
"""
SPY = """
    def __init__(self):
        super().__init__()
        self.calls = open("calls", "w")  # never closed
        self.seen = open("seen", "w")

    def note(self, method, *args, **options):
        subjects = [getattr(arg, "task", arg) for arg in args]
        print(method[3:], *(each.get_name() for each in subjects if hasattr(each, "get_name")), file=self.calls)
        for arg in args:
            if hasattr(arg, "task"):
                print(self.host_label(arg), arg.result, arg.task_fields, arg.task._ds, file=self.seen)
"""
EVERY_METHOD = """
for name in dir(CallbackBase):
    if name.startswith("v2_") and name not in ("v2_on_any", "v2_runner_on_start"):
        setattr(CallbackModule, name, lambda self, *args, name=name, **options: self.note(name, *args))
"""
CALLS = """\
playbook_on_start
playbook_on_play_start Busy
playbook_on_task_start web : Greet
runner_on_ok web : Greet
playbook_on_task_start Loop
runner_item_on_ok Loop
runner_item_on_skipped Loop
runner_on_ok Loop
playbook_on_task_start Secret
runner_item_on_ok Secret
runner_on_ok Secret
playbook_on_task_start Retried
runner_retry Retried
runner_on_failed Retried
playbook_on_task_start Include
runner_on_ok Include
playbook_on_include
playbook_on_task_start Inner
runner_on_skipped Inner
playbook_on_task_start Diff
on_file_diff Diff
runner_on_ok Diff
playbook_on_task_start meta
playbook_on_notify Handler a
playbook_on_handler_task_start Handler
runner_on_ok Handler
playbook_on_play_start nobody
playbook_on_no_hosts_matched
playbook_on_stats
"""


def write_plugin(project, name, body, *, folder="callback_plugins", after=""):
    head = "import datetime, os, sys, time\nfrom ansible.plugins.callback import CallbackBase\n"
    body = textwrap.indent(textwrap.dedent(body), "    ")
    project.write(f"{folder}/{name}.py", f"{head}class CallbackModule(CallbackBase):\n{body}\n{after}")


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """One run with many plugins."""
    project = Project(tmp_path_factory.mktemp("busy"))
    project.write("roles/web/tasks/main.yml", "- {name: Greet, debug: msg=hello}")
    project.write("more.yml", "- {name: Inner, ping: , when: false}")
    project.write("ansible.cfg", "[defaults]\ncallbacks_enabled = junit, ansible.posix.timer, absent")
    write_plugin(project, "spy", SPY, after=EVERY_METHOD)
    counts = "def v2_playbook_on_stats(self, stats): print('counted', stats.summarize('a')['ok'])"
    write_plugin(project, "of_role", counts, folder="roles/web/callback_plugins")
    write_plugin(project, "shy", "CALLBACK_NEEDS_ENABLED = True\n" + counts)
    write_plugin(project, "broken", "import no_such_library")
    write_plugin(project, "clumsy", "def v2_runner_on_ok(self, result): result.result.clear(); 1 / 0")
    write_plugin(project, "curious", "def v2_playbook_on_task_start(self, task, is_conditional): task._parent")
    write_plugin(project, "meddler", "def v2_playbook_on_task_start(self, task, is_conditional): task.args['x'] = 1")
    project.done = project.play(BUSY, JUNIT_OUTPUT_DIR="junit")
    return project


def test_the_calls_come_in_ansibles_order(busy):
    assert (busy.path / "calls").read_text() == CALLS


def test_each_plugin_gets_its_own_result_and_no_log_holds(busy):
    seen = (busy.path / "seen").read_text()
    assert "'msg': 'hello'" in seen
    assert "\na -> b {" in seen
    assert "hush" not in seen


def test_junit_takes_its_option_and_writes_its_report(busy):
    (report,) = (busy.path / "junit").glob("site-*.xml")
    names = [case.get("name") for case in ElementTree.parse(report).iter("testcase")]
    assert names[0] == "[a] Busy: web : Greet msg=hello"
    assert "[a] Busy: Secret" in names


def test_what_is_printed_at_the_end_follows_the_recap(busy):
    ending = busy.done.stdout.partition("PLAY RECAP")[2]
    assert ending.count("counted 7\n") == 1
    assert "Playbook run took 0 days" in ending


@pytest.mark.parametrize(
    "warning",
    [
        "'absent' could not be loaded",
        "'broken' could not be loaded: No module named 'no_such_library'",
        "'clumsy' failed in v2_runner_on_ok: division by zero",
        "'curious' needs task._parent",
        "'meddler' changes task.args",
    ],
)
def test_a_plugin_in_trouble_gets_one_warning(busy, warning):
    assert (busy.done.returncode, busy.done.stderr.count(warning)) == (0, 1), busy.done.stderr


def test_a_slow_plugin_holds_no_host_and_sees_each_events_time(project):
    body = """
        def v2_playbook_on_task_start(self, task, is_conditional):
            while not os.path.exists("touched"):
                time.sleep(0.01)

        def v2_runner_on_start(self, host, task):
            print(time.time(), datetime.datetime.now().timestamp())
    """
    write_plugin(project, "slow", body)
    events = project.events("- {hosts: a, gather_facts: false, tasks: [ping: ]}\n" + TOUCHES)
    started = [event["at"] for event in events if event["event"] == "host_started"]
    seen = [float(word) for event in events if event.get("printed") for word in event["text"].split()]
    assert seen == pytest.approx([started[0], started[0], started[1], started[1]], abs=1e-5)


def test_variables_that_are_set_as_a_play_starts_take_effect(project):
    body = """
        def v2_playbook_on_play_start(self, play):
            from ansible import context
            manager = self.manager = play.get_variable_manager()
            manager._inventory.groups["early"].set_priority(20)
            play.vars["of_play"] = play.name
            for host in manager._inventory.list_hosts(play.hosts[0]):
                host.vars["copied"] = manager.get_vars(play=play, host=host)["template"]
                host.vars["text"] = "{{ 6 * 7 }}" + context.CLIARGS["subset"]
                manager.set_host_variable(host, "included", play.name)

        def v2_playbook_on_stats(self, stats):
            self.manager._inventory.get_host("a").vars["too_late"] = 1
    """
    write_plugin(project, "setter", body)
    project.write("hosts", "[early]\na\n[late]\na\n[early:vars]\nwho=early\n[late:vars]\nwho=late")
    play = """
    - name: %s
      hosts: early
      gather_facts: false
      vars: {template: "{{ 6 * 7 }}"}
      tasks: [debug: {msg: "{{ who }} {{ of_play }} {{ included }} {{ copied }} {{ text }}"}]
    """
    done = project.play(play % "one" + play % "two", "-l", "a")
    assert '"early one one 42 {{ 6 * 7 }}a"' in done.stdout
    assert '"early two two 42 {{ 6 * 7 }}a"' in done.stdout
    assert done.stderr.startswith("[WARNING]: A callback plugin set 'too_late' while the run went on")


@pytest.mark.slow
def test_a_stdout_plugin_has_the_output_to_itself(project):
    done = project.play(TOUCHES, ANSIBLE_STDOUT_CALLBACK="ansible.posix.json")
    report = json.loads(done.stdout)
    assert report["stats"]["a"]["changed"] == 1
    assert report["plays"][0]["tasks"][0]["hosts"]["a"]["dest"].endswith("touched")


@pytest.mark.slow
def test_the_plain_output_takes_over_from_a_process_that_dies(project):
    body = """
        CALLBACK_TYPE = "stdout"

        def v2_playbook_on_play_start(self, play):
            self._display.display("a host's \\x1b]0;title\\x07text")

        def v2_runner_on_ok(self, result):
            os.kill(os.getpid(), 9) or sys.exit()  # with an exit in the source, each play waits
    """
    write_plugin(project, "mortal", body)
    done = project.play(TOUCHES * 3, ANSIBLE_STDOUT_CALLBACK="mortal")
    assert done.stdout.startswith("a host's text\n")
    assert "changed: [a]" in done.stdout
    assert (done.returncode, recap(done.stdout)["a"]["ok"]) == (0, 3)
    assert "goes on without its callback plugins (mortal)" in done.stderr


@pytest.mark.parametrize(
    ("deed", "code", "said"), [("sys.exit(7)", 7, "'guard' ended the run"), ("input('Sure?')", 1, "'guard' asks")]
)
def test_a_plugin_that_guards_a_play_is_obeyed(project, deed, code, said):
    write_plugin(project, "guard", f"def v2_playbook_on_play_start(self, play): play.name == 'a' and {deed}")
    done = project.play("- {hosts: b, gather_facts: false, tasks: [ping: ]}\n" + TOUCHES)
    assert (done.returncode, said in done.stderr) == (code, True), done.stderr
    assert not (project.path / "touched").exists()


@pytest.mark.slow
def test_a_stop_ends_a_plugin_that_hangs(project):
    write_plugin(project, "stuck", "def v2_playbook_on_stats(self, stats): open('hangs', 'w'); time.sleep(999)")
    project.write("site.yml", TOUCHES)
    with project.start("-i", "hosts", "site.yml") as process:
        wait_until((project.path / "hangs").exists)
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    assert "(stuck) were ended before they had the whole run" in output
    assert recap(output)["a"]["changed"] == 1
    wait_until(lambda: not project.processes(), "the plugin's process to end")


def test_under_the_screen_the_text_follows_the_recap_and_no_vault_value_is_stored(project):
    body = """
        def v2_runner_on_ok(self, result):
            self.kept = result.result["msg"][::-1]
            print("during the run")

        def v2_playbook_on_stats(self, stats):
            self._display.display("kept " + self.kept)
    """
    write_plugin(project, "keeper", body)
    project.write("secret.yml", encrypt(b"word: drawer", b"sesame"))
    project.write("password", "sesame")
    project.write("site.yml", "- {hosts: a, gather_facts: no, vars_files: secret.yml, tasks: [debug: 'msg={{word}}']}")
    args = "-i", "hosts", "site.yml", "--vault-password-file", "password", "--exit-when-done"
    with Terminal.callboard(project, *args) as terminal:
        assert terminal.finish() == 0
    assert terminal.text.rpartition("PLAY RECAP")[2].split()[-5:] == ["during", "the", "run", "kept", "reward"]
    (journal,) = project.home.rglob("*.jsonl")
    assert '"printed":"end"' in journal.read_text()
    assert "reward" not in journal.read_text()
