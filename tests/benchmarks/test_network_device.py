"""Times twenty tasks on an FRR router, under both programs. Run it with `pytest -s`."""

import subprocess
import time
from statistics import median

import pytest

from support.cli import recap
from support.frr import add_router_user
from support.sshd import machine  # noqa: F401

PAIR = """
    - cisco.ios.ios_config: {lines: [description link-N], parents: interface lo}
    - cisco.ios.ios_command: {commands: [show version]}
"""


@pytest.mark.timeout(1200)
def test_twenty_tasks_on_a_router(project, machine):  # noqa: F811
    server = machine.start_sshd(SetEnv="VTYSH_PAGER=cat")
    machine.take_in(project)
    login = f"ansible_user={add_router_user(machine, 'login-pw')} ansible_password=login-pw ansible_port={server.port}"
    system = "ansible_connection=network_cli ansible_network_os=cisco.ios.ios"
    project.write("hosts", f"router ansible_host=127.0.0.1 {login} {system}")
    tasks = "".join(PAIR.replace("N", str(number)) for number in range(10))
    project.write("site.yml", f"- hosts: all\n  gather_facts: false\n  tasks:{tasks}")
    env = project.env | {"ANSIBLE_HOST_KEY_CHECKING": "false", "ANSIBLE_PERSISTENT_CONTROL_PATH_DIR": "/run/sessions"}
    seconds = {"ansible-playbook": [], "callboard": []}
    for _ in range(3):
        for program, times in seconds.items():
            started = time.monotonic()
            command = [*project.enter, program, "-i", "hosts", "site.yml"]
            done = subprocess.run(command, env=env, input="", capture_output=True, text=True, check=True)
            times.append(time.monotonic() - started)
            counts = recap(done.stdout)["router"]
            assert (counts["ok"], counts["changed"]) == (20, 10)
    for program, times in seconds.items():
        print(f"{program}: {median(times):.1f} s, from {min(times):.1f} to {max(times):.1f}")
