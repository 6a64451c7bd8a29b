import sys

import pytest

from callboard.core.errors import CallboardError, LimitError, ParseError
from callboard.core.inventory import graph
from callboard.core.values import masking
from callboard.core.vault import encrypt
from support.inputs import collected_warnings, host_variables, make_inventory


def test_each_step_of_precedence_beats_the_one_before(project):
    hosts = (
        "[child]\nh v=host\n[parent:children]\nchild\n[all:vars]\nv=all\n[parent:vars]\nv=parent\n[child:vars]\nv=child"
    )
    files = ["inv/group_vars/all", "play/group_vars/all.yml", "inv/group_vars/parent.yaml", "inv/group_vars/child/a"]
    files += ["inv/group_vars/child/b.json", "play/group_vars/parent", "inv/host_vars/h", "play/host_vars/h.yml"]
    for name in files:
        project.write(name, f'{{"v": "{name}"}}')
    inventory = make_inventory(project.write("inv/hosts", hosts))
    values = [layer["v"] for _, layer in inventory.layers("h", [str(project.path / "play")])]
    assert values == ["all", "parent", "child", *files[:6], "host", *files[6:]]


def test_groups_of_one_depth_go_by_priority_then_name(project):
    text = "".join(f"[{name}]\nh\n[{name}:vars]\nv={name}\n" for name in "cab") + "[a:vars]\nansible_group_priority=2"
    layers = make_inventory(project.write("hosts", text)).layers("h")
    assert [layer for _, layer in layers[:-1]] == [{"v": "b"}, {"v": "c"}, {"v": "a"}]


def test_magic_variables_and_shared_layers(project):
    path = project.write("hosts", "[b]\nh.example.org\n10.0.0.1\n[a:children]\nb\n[b:vars]\nx=1")
    inventory = make_inventory(path)
    assert host_variables(inventory, "h.example.org") == {
        "x": 1,
        "inventory_file": str(path),
        "inventory_dir": str(project.path),
        "inventory_hostname": "h.example.org",
        "inventory_hostname_short": "h",
        "group_names": ["a", "b"],
    }
    assert host_variables(inventory, "10.0.0.1")["inventory_hostname_short"] == "10.0.0.1"
    assert inventory.layers("10.0.0.1")[0][1] is inventory.layers("h.example.org")[0][1]


def test_implicit_localhost_and_strangers_get_the_variables_of_all(project):
    inventory = make_inventory(project.write("hosts", "h\n[all:vars]\nx=1\nansible_connection=ssh"))
    assert inventory.resolve("localhost") == inventory.resolve("127.0.0.1") == "localhost"
    variables = host_variables(inventory, "localhost")
    assert [variables[name] for name in ("x", "ansible_connection", "ansible_python_interpreter")] == [
        1,
        "local",
        sys.executable,
    ]
    assert (inventory.resolve("stranger"), host_variables(inventory, "stranger")["x"]) == (None, 1)
    assert inventory.join_group("localhost", "g", ["all"])
    assert (inventory.match("all"), inventory.match("g")) == (["h"], ["localhost"])


def test_add_host_and_group_by_survive_a_refresh(project):
    project.write("group_vars/parent", "v: 1")
    inventory = make_inventory(project.write("hosts", "old\ngone"))
    groups, layers = inventory.groups(), inventory.layers("old")
    assert [inventory.add_host("new", ["g"], {"x": x}) for x in (1, 1, 2)] == [True, False, True]
    assert [inventory.join_group(host, "g", ["parent"]) for host in ("old", "old", "gone")] == [True, False, True]
    assert (groups["ungrouped"], layers[-1][1]["group_names"]) == (["old", "gone"], ["ungrouped"])
    project.write("hosts", "old\nfresh")
    inventory.refresh()
    assert inventory.groups() == {
        "all": ["new", "fresh", "old"],
        "ungrouped": ["fresh"],
        "g": ["new", "old"],
        "parent": ["new", "old"],
    }
    assert host_variables(inventory, "new").items() >= {"x": 2, "v": 1}.items()


def test_a_folder_is_read_in_order_without_its_clutter(project):
    for name, text in {"b": "h x=2", "a.yml": "g: {hosts: {h: {x: 1}}}", "sub/c": "i", "host_vars/i": "x: 3"}.items():
        project.write(f"inv/{name}", text)
    for name in (".hidden", "a~", "README.md", "site.retry", "skip-me"):
        project.write(f"inv/{name}", "clutter")
    (project.path / "inv/sub/loop").symlink_to(project.path / "inv")
    inventory = make_inventory(project.path / "inv", "j:22,", inventory_ignore_patterns=("^skip",))
    assert {host: host_variables(inventory, host).get("x") for host in inventory.hosts} == {"h": 2, "i": 3, "j": None}


def test_an_unparsable_source_is_a_warning_unless_settings_say_otherwise(project):
    bad = project.write("bad.ini", "[a b]")
    with collected_warnings() as warnings:
        assert make_inventory(bad).match("all") == []
        assert make_inventory(bad, "h,", inventory_unparsed_is_failed=True).match("all") == ["h"]
        with pytest.raises(CallboardError, match="No inventory was parsed"):
            make_inventory(bad, inventory_unparsed_is_failed=True)
        with pytest.raises(CallboardError, match=r"bad\.ini, and the setting any_unparsed_is_failed"):
            make_inventory(bad, "h,", inventory_any_unparsed_is_failed=True)
    starts = [
        "Failed to parse inventory with 'ini'",
        "Unable to parse",
        "No inventory was parsed",
        "The inventory has no hosts",
    ]
    assert all(map(str.startswith, warnings, starts))
    assert f"{bad}:1" in warnings[0]


def test_a_vaulted_inventory(project):
    path = project.write("hosts", encrypt(b"[g]\nh token=in-a-vaulted-inventory pin=73915528\n", b"pw"))
    assert make_inventory(path, password=b"pw").match("g") == ["h"]
    assert masking.mask(["in-a-vaulted-inventory", "73915528"], sensitive=True) == [masking.MASK] * 2
    with collected_warnings() as warnings:
        assert not make_inventory(path).hosts
    assert sum("no vault secrets" in warning for warning in warnings) == 1


def test_group_vars_must_be_a_dictionary(project):
    project.write("group_vars/all", "x=1")
    with pytest.raises(ParseError, match="group_vars/all' must hold a dictionary"):
        make_inventory(project.path / "hosts").layers("a")


@pytest.mark.parametrize(
    ("policy", "name", "warned"),
    [("never", "a-b", True), ("ignore", "a-b", False), ("always", "a_b", True), ("silently", "a_b", False)],
)
def test_invalid_group_names(project, policy, name, warned):
    with collected_warnings() as warnings:
        inventory = make_inventory(
            project.write("hosts", "[p:children]\na-b\n[a-b]\nh"), force_valid_group_names=policy
        )
    assert (inventory.group_names("h"), bool(warnings)) == ([name, "p"], warned)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hosts", "h[0:999999999]"),
        ("hosts", "a[1:600]\nb[1:600]"),
        ("hosts", "a[1:600]\n" * 10),
        ("hosts", "h x=" + "[" * 150 + "]" * 150),
        ("hosts", "[g0]\nh\n" + "".join(f"[g{n + 1}:children]\ng{n}\n" for n in range(200))),
        ("hosts.yml", "all: {hosts: {'h[0:999999999]': }}"),
        ("hosts.yml", "all: {vars: {x: " + "[" * 5000),
        ("hosts.toml", "[all.vars]\nx = " + "[" * 5000),
    ],
    ids=["range", "hosts", "names", "ini-depth", "group-depth", "yaml-range", "yaml-depth", "toml-depth"],
)
def test_passing_a_limit_is_fatal(project, monkeypatch, name, text):
    monkeypatch.setattr(graph, "MAX_HOSTS", 1000)
    monkeypatch.setattr(graph, "MAX_VALUES_FROM_RANGES", 5000)
    with pytest.raises(LimitError, match="limit"):
        make_inventory(project.write(name, text), "other,")
