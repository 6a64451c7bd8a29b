"""No container engine runs here: a stand-in program notes its arguments, and runs the command on this machine."""

import os
import sys

import pytest

from callboard.core.errors import CallboardError, UnreachableError
from support.target import make_context, make_target, shell

STAND_IN = """#!/bin/sh
while [ "$1" != -i ]; do printf '%s ' "$1" >>"$0.log"; shift; done
[ "$2" = box ] || { echo "Error: No such container: $2" >&2; exit 1; }
shift 2
INSIDE=box exec "$@"
"""


@pytest.fixture(autouse=True)
def engines(tmp_path, monkeypatch):
    for name in ("docker", "podman"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


def container(pool, connection, host="box", **more):
    variables = {"ansible_connection": connection, "ansible_python_interpreter": sys.executable, **more}
    return make_target(pool, variables, host=host)


@pytest.mark.parametrize("name", ["docker", "community.docker.docker", "podman", "containers.podman.podman"])
def test_calls_and_raw(name, pool, tmp_path):
    target = container(pool, name, ansible_user="app")
    assert shell(target, "echo $INSIDE") == shell(target, "echo $INSIDE", isolated=True) == "box"
    done = target.raw("echo $INSIDE; echo err >&2; exit 2")
    assert (done.rc, done.stdout, done.stderr) == (2, b"box\n", b"err\n")
    assert (tmp_path / f"{name.rpartition('.')[2]}.log").read_text() == "exec --user=app " * 2


def test_dockers_options(pool, tmp_path):
    options = {"extra_args": "--context test", "extra_env": {"A": "b"}, "working_dir": "/srv", "privileged": True}
    variables = {f"ansible_docker_{name}": value for name, value in options.items()}
    container(pool, "docker", host="alias", ansible_host="box", **variables).raw("true")
    assert (tmp_path / "docker.log").read_text() == "--context test exec --env=A=b --workdir=/srv --privileged "


def test_tasks_share_a_connection_when_their_options_are_equal(pool):
    def agent_pid(environment):
        return shell(container(pool, "docker", ansible_docker_extra_env=environment), "echo $PPID")

    first = agent_pid({"A": "1", "B": "2"})
    assert agent_pid({"B": "2", "A": "1"}) == first
    assert agent_pid({"A": "1", "B": "3"}) != first


@pytest.mark.parametrize(("host", "message"), [("gone", "No such container: gone"), ("--rm", "not a container's name")])
def test_a_missing_container_is_unreachable(host, message, pool):
    with pytest.raises(UnreachableError, match=message):
        shell(container(pool, "docker", host), "true")


def test_a_missing_engine_is_named(pool):
    with pytest.raises(CallboardError, match="absent command not found"):
        shell(container(pool, "podman", ansible_podman_executable="absent"), "true")


def test_dockers_timeout_lengthens_the_silence_that_is_allowed():
    for seconds, allowed in [(10, 60), (300, 300)]:
        context = make_context({"ansible_connection": "docker", "ansible_docker_timeout": seconds})
        assert context.silence_timeout == allowed
