"""Too slow for the test command. Run it with `pytest tests/benchmarks/test_many_ssh_hosts.py`."""

import json
import resource

import pytest

from support.cli import recap
from support.sshd import machine  # noqa: F401


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("count", "files"), [(200, 1024), (60, 256)])
def test_many_ssh_hosts_within_the_open_files(count, files, machine, project):  # noqa: F811
    user = machine.add_user(f"user{count}")
    server = machine.start_sshd()
    hosts = {f"h{n}": server.variables(user, address=f"127.0.1.{n + 1}", ansible_ssh_timeout=300) for n in range(count)}
    project.write("hosts.json", json.dumps({"all": {"hosts": hosts}}))
    project.write("site.yml", "- {hosts: all, gather_facts: false, tasks: [{ping: }, {command: id}]}")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    with project.start("-i", "hosts.json", "-f", "50", "--workers", "1", "site.yml", preexec_fn=limit_files) as run:
        output = run.communicate()[0]
    assert run.returncode == 0, output[-3000:]
    assert [counts["ok"] for counts in recap(output).values()] == [2] * count
    assert (server.logins() == count) == (files == 1024)
