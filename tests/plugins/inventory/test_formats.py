import json
import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callboard.core.errors import CancelledError
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.runtime.current import current
from callboard.core.source import SourceStr
from support.cli import wait_until
from support.inputs import SAVED_FORMS, collected_warnings, host_variables, make_inventory, seeded

LISTING = {"web": {"hosts": ["w1", "w2"]}, "prod": {"children": ["web"], "vars": {"tier": "{{ t }}"}}}
VARIABLES = {"city": "Zürich", "n": 1}
SOURCES = {
    "hosts": "# é\n[web]\nw[1:2]\tcity=Zürich n=1\n\n[prod:children]\nweb\n[prod:vars]\ntier = {{ t }}\n",
    "hosts.yml": "prod:\n vars: {tier: '{{ t }}'}\n children: web\nweb:\n hosts:\n  w[1:2]: {city: Zürich, n: 1}\n",
    "hosts.json": json.dumps(
        {"prod": {"vars": {"tier": "{{ t }}"}, "children": {"web": {"hosts": {"w[1:2]": VARIABLES}}}}}, indent="\t"
    ),
    "hosts.toml": '[web.hosts]\n"w[1:2]" = {city = "Zürich", n = 1}\n[prod]\nchildren=["web"]\nvars.tier="{{ t }}"\n',
}


def check_sample(path):
    with collected_warnings() as warnings:
        inventory = make_inventory(path)
    assert not warnings
    assert inventory.groups() == {"all": ["w1", "w2"], "ungrouped": [], "web": ["w1", "w2"], "prod": ["w1", "w2"]}
    variables = host_variables(inventory, "w2")
    assert variables.items() >= {"tier": "{{ t }}", **VARIABLES}.items()
    assert type(variables["tier"]) is SourceStr


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("save", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_every_format_as_people_save_it(project, name, save):
    check_sample(project.write(name, save(SOURCES[name])))


@pytest.mark.parametrize("meta", [{}, {"_meta": {"hostvars": {"w2": VARIABLES}}}], ids=["asked-by-host", "with-meta"])
def test_a_script(project, meta):
    by_host = "exit 1" if meta else f"echo '{json.dumps(VARIABLES)}'"
    script = f"#!/bin/sh\nif [ $1 = --list ]; then echo '{json.dumps(LISTING | meta)}'; else {by_host}; fi\n"
    check_sample(project.write("cloud", script, 0o700))


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\necho no token >&2; exit 3\n", "exit code 3. no token"),
        ("#!/bin/sh\necho not json\n", "not JSON"),
        ('#!/bin/sh\necho \'{"g": {"hosts": 1}}\'\n', "must be a list"),
        (b"#!/bin/sh\r\necho {}\r\n", "Windows line end"),
    ],
)
def test_a_failing_script(project, script, cause):
    with collected_warnings() as warnings:
        make_inventory(project.write("cloud.sh", script, 0o700))
    assert cause in warnings[0]


def test_ini_values_are_python_literals(project):
    text = "h:22 a=1 b=True c=true d='1' e=\"'1'\" f=010 g='(1, [None])' i='x y' j=1.2.3 # k=1\n"
    text += "[all:vars]\nl='1'\nm=x # y\n"
    expected = {
        "a": 1,
        "b": True,
        "c": "true",
        "d": 1,
        "e": "1",
        "f": "010",
        "g": [1, [None]],
        "i": "x y",
        "j": "1.2.3",
    }
    variables = host_variables(make_inventory(project.write("hosts", text)), "h")
    assert variables.items() >= (expected | {"l": "1", "m": "x # y", "ansible_port": 22}).items()
    assert "k" not in variables


def test_an_ini_comment_may_be_in_any_encoding(project):
    assert list(make_inventory(project.write("hosts", "# café\nh\n".encode("latin-1"))).hosts) == ["h"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ini", "h ansible_password=my hunter22", "word 3"),
        ("a.ini", "h ansible_password='hunter22", "No closing quotation"),
        ("a.ini", "[all:vars]\nansible_password: hunter22", "must be key=value"),
        ("a.ini", "[a:children]\nh ansible_password=hunter22", "must be one group's name"),
        ("a.ini", "[a:children]\nb", "undefined group 'b'"),
        ("a.ini", "[a:vars]\nx=1", "undefined group 'a'"),
        ("a.ini", "[a:children]\nb\n[b:children]\na", "would contain itself"),
        ("a.ini", b"\n$ANSIBLE_VAULT;1.1;AES256\n3030", "must start with"),
        ("a.ini", "[all:vars]\nansible_password: hunter22==", "invalid name 'ansible_password'"),
        ("a.ini", "[a:hostz]", "unknown type"),
        ("a.ini", "[all:vars]\nansible_group_priority=high", "whole number"),
        ("a.yml", "all:\n  vars:\n    ansible_password: hunter22: x", "Colons"),
        ("a.yml", "all:\n  hosts:\n    h: ansible_password=hunter22", "must be a dictionary"),
        ("a.yml", "all:\n  hosts: [h]", "'hosts' must be a dictionary"),
        ("a.yml", "all:\n  hosts: {1: }", "must be a string"),
        ("a.yml", "plugin: no_such_plugin", "no_such_plugin"),
        ("a.toml", "[all.vars]\nansible_password = hunter22", "line 2"),
    ],
)
def test_a_fault_is_named_without_quoting_a_password(project, name, text, cause):
    with collected_warnings() as warnings:
        make_inventory(project.write(name, text))
    assert any(cause in warning for warning in warnings)
    assert "hunter22" not in str(warnings)


PIECES = [
    "\n",
    "\n",
    " ",
    "a",
    "b",
    "[a]",
    "[b:children]",
    "[a:vars]",
    "[all]",
    "=",
    "x=",
    "[",
    "]",
    ":",
    "1",
    "'",
    "\\",
    "#",
    "{",
    "(",
    ",",
    "\0",
]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=16).map("".join))
def test_any_ini_text_gives_a_sound_inventory_or_a_warning(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "generated.ini"
    path.write_text(text)
    with collected_warnings() as warnings:
        inventory = make_inventory(path)
    if not any(warning.startswith("Unable to parse") for warning in warnings):
        assert sorted(inventory.groups()["all"]) == sorted(inventory.hosts)
        assert all(inventory.group_names(host) for host in inventory.hosts)


def test_a_hung_script_is_killed_when_the_run_stops(project, monkeypatch):
    pid_file = project.write("pid", "")
    script = project.write("cloud.sh", f"#!/bin/sh\necho $$ > {pid_file}\nexec sleep 600\n", 0o700)
    cancellation = Cancellation()
    monkeypatch.setattr(current, "cancellation", cancellation)
    threading.Thread(target=lambda: wait_until(pid_file.read_text) and cancellation.cancel("stopped")).start()
    with pytest.raises(CancelledError):
        make_inventory(script)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid_file.read_text()), 0)
