import json
import os

SET = "[{hosts: a, gather_facts: false, tasks: [set_fact: {colour: teal, cacheable: true}]}]"
GET = """[{hosts: a, gather_facts: false, tasks: [debug: {msg: "is {{ colour | default('unset') }}"}]}]"""
CACHE = {"ANSIBLE_CACHE_PLUGIN": "jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION": "cache"}


def test_facts_outlive_the_run_until_they_expire_or_are_flushed(project):
    project.play(SET, **CACHE)
    (file,) = (project.path / "cache").iterdir()
    assert (file.name, json.loads(json.loads(file.read_text())["__payload__"])) == ("s1_a", {"colour": "teal"})
    assert "is teal" in project.play(GET, **CACHE).stdout
    os.utime(file, (0, 0))
    assert "is unset" in project.play(GET, **CACHE).stdout
    os.utime(file)
    assert "is unset" in project.play(GET, "--flush-cache", **CACHE).stdout


def test_a_damaged_file_is_a_warning(project):
    project.write("cache/s1_a", "{ half")
    done = project.play(GET, **CACHE)
    assert (done.returncode, "cannot be read" in done.stderr) == (0, True)


def test_smart_gathering_gathers_once(project):
    play = "- {hosts: a, gather_subset: ['!all', '!min']}\n"
    assert project.play(play * 2, ANSIBLE_GATHERING="smart", **CACHE).stdout.count("Gathering Facts") == 1
    assert "Gathering Facts" not in project.play(play, ANSIBLE_GATHERING="smart", **CACHE).stdout
