"""The modules that change a machine, with become over ssh, on a throw-away machine."""

import json
import shutil
import subprocess

import pytest

from support.cli import recap
from support.privileges import unavailable
from support.sshd import PATH, PYTHON, machine, shared  # noqa: F401

PLAYBOOK = """
    - hosts: box
      become: true
      gather_facts: false
      tasks:
        - apt: {deb: "{{ shared }}/demo.deb"}
        - group: {name: app, gid: 4321}
        - user: {name: app, group: app, uid: 4321, home: /var/machine/home/app}
        - cron: {name: tidy, user: app, minute: "5", job: /bin/true}
        - git: {repo: "{{ shared }}/source", dest: /var/machine/checkout}
        - wait_for: {port: 8099}
        - uri: {url: "http://127.0.0.1:8099/answer.json"}
          register: page
          failed_when: page.json.answer != 42
        - become_user: app
          block:
            - get_url: {url: "http://127.0.0.1:8099/tree.tar", dest: ~/tree.tar}
            - unarchive: {src: ~/tree.tar, dest: "~", remote_src: true}
            - community.general.ini_file: {path: ~/app.ini, section: s, option: o, value: v, mode: "0600"}
        - ansible.posix.sysctl: {name: vm.swappiness, value: "5", reload: false, sysctl_file: /etc/sysctl.d/9.conf}
"""
MATERIALS = """
    mkdir -p deb/DEBIAN deb/var/machine source
    echo packaged > deb/var/machine/from-deb
    printf 'Package: callboard-demo\\nVersion: 1\\nArchitecture: all\\nMaintainer: t\\nDescription: d\\n' > deb/DEBIAN/control
    dpkg-deb --build deb demo.deb
    echo '{"answer": 42}' > answer.json
    echo unpacked > leaf && tar cf tree.tar --owner=4321 --group=4321 leaf
    cd source && git init -q && echo cloned > file && git add file
    git -c user.name=t -c user.email=t@example.org commit -qm first
"""  # noqa: E501


@pytest.fixture
def box(project, machine, shared):  # noqa: F811
    if missing := [name for name in ("dpkg-deb", "git", "crontab", "sysctl") if not shutil.which(name, path=PATH)]:
        unavailable(f"needs {', '.join(missing)}")
    if subprocess.run([PYTHON, "-c", "import apt"], capture_output=True).returncode:
        unavailable("needs python3-apt")
    subprocess.run(["sh", "-ec", MATERIALS], cwd=shared, check=True, capture_output=True)
    machine.run(f"rm -rf /var/lib/apt/lists/*; {PYTHON} -m http.server -d {shared} 8099 </dev/null >/dev/null 2>&1 &")
    variables = machine.start_sshd().variables(machine.add_user("ops", sudo="nopasswd"), shared=str(shared))
    project.write("hosts", json.dumps({"all": {"hosts": {"box": variables}}}))
    return machine


def test_a_machine_converges_and_then_stays(project, box):
    first = project.play(PLAYBOOK)
    assert first.returncode == 0, first.stdout + first.stderr
    assert recap(first.stdout)["box"]["changed"] == 9
    left = box.run("cd /var/machine; cat from-deb checkout/file home/app/leaf; stat -c '%U %a' home/app/app.ini")
    assert left.splitlines() == ["packaged", "cloned", "unpacked", "app 600"]
    assert "5 * * * * /bin/true" in box.run("crontab -l -u app")

    # The agent that has just worked as this user must not keep it from being removed.
    second = project.play(PLAYBOOK + "        - user: {name: app, state: absent}\n")
    assert second.returncode == 0, second.stdout + second.stderr
    assert recap(second.stdout)["box"]["changed"] == 1
    assert "app:" not in box.run("cat /etc/passwd")
