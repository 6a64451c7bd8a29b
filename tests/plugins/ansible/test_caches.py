"""Cache plugins written for Ansible, as the fact cache."""

import re
import shutil
import signal
import subprocess

import pytest

from support.cli import recap, wait_until
from support.privileges import unavailable

WRITE = """
    - hosts: all
      gather_facts: false
      tasks: [set_fact: {colour: "{{ inventory_hostname }}-red", cacheable: true}]
"""
READ = "- {hosts: a, gather_facts: false, tasks: [debug: {msg: \"{{ hostvars.b.colour | default('unknown') }}\"}]}"
FAULTY = """\
    import os, time
    from ansible.plugins.cache.memory import CacheModule as Memory

    class CacheModule(Memory):
        def set(self, key, value):
            if key.endswith("b"):
                open(os.path.expanduser("~/reached"), "w").close()
                {fault}
"""


@pytest.fixture
def redis(project, machine):
    if not shutil.which("redis-server"):
        unavailable("needs redis-server")
    machine.run("redis-server --bind 127.0.0.1 --save '' --daemonize yes")
    wait_until(lambda: ":6379" in machine.run("ss -ltn"), "Redis")
    machine.take_in(project)
    project.write(
        "ansible.cfg", "[defaults]\nfact_caching = community.general.redis\nfact_caching_connection = 127.0.0.1:6379:0"
    )


@pytest.mark.slow
def test_redis_is_shared_with_ansible(project, machine, redis):
    def ansible(playbook):
        project.write("site.yml", playbook)
        command = [*project.enter, "ansible-playbook", "-i", "hosts", "site.yml"]
        return subprocess.run(command, env=project.env, input="", capture_output=True, text=True, check=True).stdout

    project.play(WRITE)
    assert '"msg": "b-red"' in ansible(READ + "\n" + WRITE.replace("red", "blue").replace("\n    ", "\n"))
    assert '"msg": "b-blue"' in project.play(READ).stdout
    assert '"msg": "unknown"' in project.play(READ, "--flush-cache").stdout

    machine.run("redis-cli shutdown")
    done = project.play(READ)
    assert done.returncode == 1
    assert "The fact cache 'community.general.redis' failed" in done.stderr
    assert "Connection refused" in done.stderr


def test_a_missing_library_is_a_warning_as_in_ansible(project):
    project.write("cache_plugins/needy.py", "import a_library_that_is_absent")
    done = project.play(WRITE, ANSIBLE_CACHE_PLUGIN="needy")
    assert done.returncode == 0
    assert "a_library_that_is_absent" in done.stderr


@pytest.mark.parametrize(("fault", "words"), [("os._exit(1)", "crashed"), ("raise OSError('no room')", "no room")])
def test_a_failed_write_fails_no_other_host(fault, words, project):
    project.write("cache_plugins/faulty.py", FAULTY.format(fault=fault))
    done = project.play(WRITE + "    " + READ, ANSIBLE_CACHE_PLUGIN="faulty")
    counts = {host: (each["ok"], each["failed"]) for host, each in recap(done.stdout).items()}
    assert counts == {"a": (2, 0), "b": (0, 1), "c": (1, 0)}, done.stdout + done.stderr
    assert re.search(rf"fatal: \[b\].*The fact cache 'ansible.legacy.faulty' failed.*{words}", done.stdout)


def test_a_run_can_be_stopped_while_the_cache_hangs(project):
    project.write("cache_plugins/faulty.py", FAULTY.format(fault="time.sleep(1000)"))
    project.write("site.yml", WRITE)
    project.env |= {"ANSIBLE_CACHE_PLUGIN": "faulty", "CALLBOARD_SILENCE_TIMEOUT": "1000"}
    run = project.start("-i", "hosts", "site.yml")
    wait_until((project.home / "reached").exists)
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=30)
    assert run.returncode == 99
    wait_until(lambda: not project.processes(), "the end of the plugin's process")
