"""A module in a fork of the warm agent must find what it would in a new Python, however the host has changed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from callboard.core.agent.remote import freshness
from callboard.plugins.ansible import archive
from callboard.plugins.ansible.module_utils import CORE_UTILS
from callboard.plugins.ansible.remote.start_up import is_read_at_start_up
from support.sshd import PYTHON, machine, shared  # noqa: F401

SURVEY = """\
    import locale, os, platform, ssl, subprocess, sys, time
    from ansible.module_utils import distro, facts
    from ansible.module_utils.basic import AnsibleModule
    from ansible.module_utils.facts import default_collectors

    module = AnsibleModule({})
    module.exit_json(
        is_fork="callboard_agent" in sys.modules,
        found=dict(
            name=platform.node(),
            distribution=distro.id(),
            zone=[time.tzname, time.strftime("%z")],
            path=[path for path in sys.path[1:] if path.startswith("/")],
            locale=[locale.setlocale(locale.LC_ALL), os.environ.get("LC_ALL"), os.environ.get("LC_CTYPE")],
            ciphers=[cipher["name"] for cipher in ssl.create_default_context().get_ciphers()],
        ),
    )
"""
OPENSSL_CONFIG = r"openssl_conf=a\n[a]\nssl_conf=b\n[b]\nsystem_default=c\n[c]\nCiphersuites=TLS_AES_128_GCM_SHA256\n"
CHANGES = [
    "echo 127.0.0.1 renamed >>/etc/hosts; hostname renamed",
    "rm /etc/os-release; echo ID=arch >/etc/os-release",
    "rm /etc/os-release",
    "ln -sf /usr/share/zoneinfo/Asia/Tokyo /etc/localtime",
    "mkdir -p $SITE",
    "echo /var >$SITE/more.pth",
    "echo /run >>$SITE/more.pth",
    "sed -i 's/site-packages = false/site-packages = true/' $VENV/pyvenv.cfg",
    "cp -r /usr/lib/locale/C.utf8 /usr/lib/locale/xx_YY.utf8",
    f"printf '{OPENSSL_CONFIG}' >/etc/ssl/openssl.cnf",
]


@pytest.fixture(scope="module")
def login(machine):  # noqa: F811
    return machine.start_sshd().variables(machine.add_user("ops", sudo="nopasswd"))


def play(project, variables, tasks, **keywords):
    project.write("library/survey.py", SURVEY)
    project.write("hosts", json.dumps({"all": {"hosts": {"box": variables}}}))
    done = project.play(json.dumps([{"hosts": "box", "gather_facts": False, "tasks": tasks, **keywords}]))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_fork_answers_as_a_new_python_after_each_change(project, machine, shared, login):  # noqa: F811
    venv = shared / "venv"
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", venv], check=True)
    [site] = venv.glob("lib/*/site-packages")
    site.rmdir()
    machine.run(f"cp -a /usr/lib/locale {shared}; mount --bind {shared}/locale /usr/lib/locale")
    tasks = [{"survey": None, "register": "fork"}]
    for change in CHANGES:
        is_right = ["fork.is_fork and not new.is_fork", "fork.found == new.found", "fork.found != before"]
        tasks += [
            {"set_fact": {"before": "{{ fork.found }}"}},
            {"name": change, "shell": change},
            {"survey": None, "register": "fork"},
            {"survey": None, "register": "new", "environment": {"PYTHONHASHSEED": "1"}},
            {"command": "printenv LC_ALL", "register": "native", "failed_when": False},
            {"assert": {"that": [*is_right, "native.stdout == (new.found.locale[1] or '')"]}},
        ]
    tasks += [{"setup": {"gather_subset": "min"}}, {"assert": {"that": "ansible_facts.hostname == 'renamed'"}}]
    environment = {"SITE": str(site), "VENV": str(venv), "LANG": "xx_YY.UTF-8"}
    variables = login | {"ansible_python_interpreter": f"{venv}/bin/python"}
    play(project, variables, tasks, become=True, environment=environment)


def test_a_tasks_lang_holds_in_a_login_without_a_locale(project, login):
    """The agent's own Python has set LC_CTYPE there, which outranks LANG."""
    tasks = [
        {"shell": "echo $LC_CTYPE", "register": "plain", "environment": {"LANG": "C"}},
        {"shell": "echo $LC_CTYPE", "register": "chosen", "environment": {"LANG": "C.UTF-8"}},
        {"assert": {"that": "[plain.stdout, chosen.stdout] == ['C.UTF-8', '']"}},
    ]
    play(project, login | {"ansible_python_interpreter": f"env -u LANG -u LC_ALL {PYTHON}"}, tasks)


def test_a_core_that_is_too_new_for_the_hosts_python_says_so(project):
    venv = project.path / "old"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    [site] = venv.glob("lib/*/site-packages")
    (site / "old.pth").write_text("import sys; sys.version_info = (3, 7, 0, 'final', 0)\n")
    done = project.play("- hosts: a", ANSIBLE_PYTHON_INTERPRETER=f"{venv}/bin/python")
    assert done.returncode == 2
    assert "is too new for this host: its modules need Python 3." in done.stdout
    assert f"{venv}/bin/python is Python 3.7. Set ansible_python_interpreter" in done.stdout


def test_what_the_preloaded_imports_read_is_accounted_for(tmp_path):
    """For a new Python or ansible-core: watch a new file in `Freshness`, list a new variable, or preload less."""
    left_out = ("_", "idlelib", *archive._NEVER_PRELOADED)
    library = [name for name in sys.stdlib_module_names if not name.startswith(left_out)]
    names = [*(f"{CORE_UTILS}.{name}" for name in archive._PRELOADED), *sorted(library)]
    tracer = Path(__file__).with_name("trace_imports.py")
    done = subprocess.run([sys.executable, "-IB", tracer, *names], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    read = json.loads(done.stdout)
    assert "uname" in read["calls"] and "/etc/os-release" in read["paths"]

    assert [name for name in read["variables"] if not is_read_at_start_up(name)] == []
    watched = freshness._watched_paths({"role": "forking", "interpreter": sys.executable, "reads_profile": False})
    pythons_own = [Path(os.path.realpath(prefix)) for prefix in (sys.prefix, sys.base_prefix)]
    others = [
        path
        for path in set(read["paths"]) - set(watched)
        if not any(own.is_relative_to(path) or Path(path).resolve().is_relative_to(own) for own in pythons_own)
    ]
    # Neither is a file: one names parsed text, and the other is an editable install's entry in `sys.path`.
    assert [path for path in others if not path.startswith(("<unknown>", "__editable__"))] == []
    constant = {"confstr", "sysconf"}
    covered = {"uname", "getcwd", "getaddrinfo"}  # by the host's name, the agent's directory and the resolver's files
    assert set(read["calls"]) <= constant | covered
