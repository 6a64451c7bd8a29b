"""`apt` and `package_facts` give what the untouched modules give, on generated package databases."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from callboard.core.plugin_loader.search import core_folder

SYSTEM_PYTHON = "/usr/bin/python3"
has_apt = os.path.exists(SYSTEM_PYTHON) and not subprocess.call(
    [SYSTEM_PYTHON, "-c", "import apt"], stderr=subprocess.DEVNULL
)
pytestmark = pytest.mark.skipif(not has_apt, reason="needs python3-apt")

NAMES = ["aa", "bb", "cc1.0", "dd++", "ee-dev", "ff", "gg", "hh"]
STATES = ["install ok installed"] * 8 + [None] * 4
STATES += ["hold ok installed", "deinstall ok config-files", "install ok unpacked", "install ok half-configured"]
OPTIONS = [{}] * 12 + [{"state": "absent"}] * 5
OPTIONS += [{"state": "absent", "purge": True}, {"state": "latest"}, {"install_recommends": False}, {"purge": True}]
OPTIONS += [{"update_cache": True, "cache_valid_time": 10**9}, {"cache_valid_time": 10**9, "state": "absent"}]
OPTIONS += [{"only_upgrade": True}, {"autoremove": True}, {"force_apt_get": True}, {"default_release": "none"}]
OPTIONS += [{"cache_valid_time": 10**9, "name": []}, {"cache_valid_time": 10**9, "name": None, "state": "absent"}]


def write_database(project, chance):
    """A root for apt, with a stand-in for dpkg that installs nothing."""
    status, listed, marks = "", "", ""
    for name in NAMES:
        for architecture in chance.choice([["amd64"]] * 5 + [["all"], ["i386"], ["amd64", "i386"]]):
            about = f"Package: {name}\nArchitecture: {architecture}\n"
            more = "Maintainer: none\nDescription: none\nProvides: virtual\nMulti-Arch: same\n"
            more = more.replace("same", "foreign") if architecture == "all" else more
            if state := chance.choice(STATES):
                status += f"{about}{more}Status: {state}\nVersion: 1.0\n\n"
                marks += f"{about}Auto-Installed: 1\n\n" * (chance.random() < 0.3)
            if version := chance.choice(["1.0", "1.0", "2.0", None]):
                listed += f"{about}{more}Version: {version}\nFilename: {name}.deb\nSize: 1\n\n"
    root = project.path / "root"
    project.write("root/var/lib/dpkg/status", status)
    project.write("root/var/lib/apt/extended_states", marks)
    project.write("root/var/lib/apt/lists/_none_._Packages", listed)
    project.write("root/etc/apt/sources.list", "deb [trusted=yes] file:/none ./\n")
    for directory in (
        "var/lib/dpkg/updates",
        "var/cache/apt/archives/partial",
        "etc/apt/preferences.d",
        "etc/apt/apt.conf.d",
    ):
        (root / directory).mkdir(parents=True)
    settings = {"Dir": root, "Dir::State::status": root / "var/lib/dpkg/status", "Dir::Bin::dpkg": "/bin/true"}
    settings |= {"APT::Architecture": "amd64", "APT::Architectures": "amd64,i386"}
    return project.write("apt.conf", "".join(f'{name} "{value}";\n' for name, value in settings.items()))


def results(project, config, tasks):
    for name in ("apt", "package_facts"):  # a copy in library/ is the same module, without our shortcut
        project.write(f"library/untouched_{name}.py", Path(core_folder(), f"modules/{name}.py").read_bytes())
    play = {"hosts": "a", "gather_facts": False, "ignore_errors": True, "environment": {"APT_CONFIG": str(config)}}
    events = project.events(json.dumps([play | {"tasks": tasks}]), ANSIBLE_PYTHON_INTERPRETER=SYSTEM_PYTHON)
    return [event["result"] for event in events if event["event"] == "host_finished"]


@pytest.mark.parametrize(
    "seed",
    [
        0,
        *(
            pytest.param(seed, marks=pytest.mark.slow)
            for seed in range(1, int(os.environ.get("CALLBOARD_TESTS_SEEDS", 4)))
        ),
    ],
)
def test_generated_tasks(project, seed):
    chance = random.Random(seed)
    config = write_database(project, chance)
    tasks = [{"package_facts": {}}, {"untouched_package_facts": {}}]
    for _ in range(16):
        names = chance.choices(
            [*NAMES * 4, "virtual", "unknown", "aa=1.0", "a*", "bb:i386"], k=chance.choice([1, 1, 2])
        )
        arguments = {"name": names} | chance.choice(OPTIONS)
        manner = {"check_mode": True, "diff": chance.random() < 0.5}
        tasks += [{"apt": arguments} | manner, {"untouched_apt": arguments} | manner]
    found = results(project, config, tasks)
    assert len(found) == len(tasks) and found[0]["ansible_facts"]["packages"]
    for task, ours, theirs in zip(tasks[::2], found[::2], found[1::2], strict=True):
        assert json.dumps(ours, indent=0, sort_keys=True) == json.dumps(theirs, indent=0, sort_keys=True), task


def test_it_spares_the_index_unless_there_is_something_to_do(project):
    config = write_database(project, random.Random(0))
    installed = "Package: {}\nArchitecture: all\nStatus: install ok installed\nVersion: 1\nDescription: none\n\n"
    project.write("root/var/lib/dpkg/status", installed.format("wanted") + installed.format("brought"))
    marks = project.write(
        "root/var/lib/apt/extended_states", "Package: brought\nArchitecture: amd64\nAuto-Installed: 1\n"
    )
    look = {"stat": {"path": "root/var/cache/apt/pkgcache.bin"}}
    break_source = {"copy": {"content": "nonsense\n", "dest": "root/etc/apt/sources.list"}}
    tasks = [{"apt": "name=wanted"}, {"apt": "name=other state=absent"}, look, {"apt": "name=brought"}, look]
    wanted, _, before, _, after, _, broken = results(project, config, [*tasks, break_source, tasks[0]])
    assert (wanted["changed"], before["stat"]["exists"], after["stat"]["exists"]) == (False, False, True)
    assert "Auto-Installed: 1" not in marks.read_text()
    assert broken["failed"]
