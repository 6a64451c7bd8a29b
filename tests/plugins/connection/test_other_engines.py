"""LXD, Incus and Kubernetes. A stand-in program notes what it is given, and runs the command on this machine."""

import json
import os
import subprocess
import sys

import pytest

from callboard.core.errors import CallboardError
from callboard.core.settings import Settings
from callboard.core.transport.plugins import connection_plugin
from support.target import make_context, make_target, shell

STAND_IN = """#!/bin/sh
while [ "$1" != -- ]; do printf '%s ' "$1" >>"$0.log"; shift; done
shift
INSIDE=box exec "$@"
"""


@pytest.fixture(autouse=True)
def engines(tmp_path, monkeypatch):
    for name in ("lxc", "incus", "kubectl", "docker"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")


def instance(pool, engine, more=(), **options):
    variables = {f"ansible_{engine}_{name}": value for name, value in options.items()}
    variables |= {"ansible_connection": engine, "ansible_python_interpreter": sys.executable, **dict(more)}
    return make_target(pool, variables, host="box.example.org")


def shell_command(engine, **more):
    context = make_context({"ansible_connection": engine, "ansible_host": "box", **more})
    return connection_plugin(engine)(context, Settings(), ".").shell_command()


@pytest.mark.parametrize(
    ("engine", "options", "line"),
    [
        ("lxd", {}, "lxc exec local:box"),
        ("lxd", {"host": "other", "project": "web", "remote": "far"}, "lxc --project web exec far:other"),
        ("incus", {}, "incus --project default exec local:box"),
        ("kubectl", {}, "kubectl exec -i box.example.org"),
        (
            "kubectl",
            {"pod": "web", "namespace": "shop", "container": "app", "verify_ssl": True, "extra_args": "-v 0"},
            "kubectl --namespace=shop --insecure-skip-tls-verify=false -v 0 exec -i web -c app",
        ),
    ],
)
def test_the_engines_command_line(engine, options, line, pool, tmp_path):
    assert shell(instance(pool, engine, **options), "echo $INSIDE") == "box"
    program, _, arguments = line.partition(" ")
    assert (tmp_path / f"{program}.log").read_text() == f"{arguments} "


def test_another_user_than_root_goes_through_the_chosen_program(pool, tmp_path):
    (tmp_path / "switch").write_text('#!/bin/sh\nAS=$1 exec sh "$2" "$3"\n')
    more = {"ansible_user": "app", "incus_become_method": f"sh {tmp_path}/switch"}
    assert shell(instance(pool, "incus", more), "echo $AS") == "app"


def test_a_token_stays_off_the_command_line(pool, tmp_path):
    target = instance(pool, "kubectl", token="the-token", kubeconfig={"current-context": "shop"})
    login, config = shell(target, "echo $KUBECONFIG").split(os.pathsep)
    with open(login) as first, open(config) as second:
        assert json.load(first)["users"][0]["user"] == {"token": "the-token"}
        assert json.load(second) == {"current-context": "shop"}
    assert os.stat(os.path.dirname(login)).st_mode & 0o077 == 0
    assert "the-token" not in (tmp_path / "kubectl.log").read_text()
    pool.close()
    assert not os.path.exists(login)


def test_a_missing_kubeconfig_is_not_passed_over(pool):
    with pytest.raises(CallboardError, match="/absent does not exist"):
        instance(pool, "kubectl", token="the-token", kubeconfig="/absent").connect()


@pytest.mark.parametrize(
    ("engine", "more", "line"),
    [
        ("docker", {"ansible_user": "app"}, "docker exec --user=app -it box /bin/sh"),
        ("lxd", {"ansible_user": "app"}, "lxc exec local:box -- /bin/su app"),
        ("incus", {"ansible_incus_executable": "ash"}, "incus --project default exec local:box -- ash"),
        ("kubectl", {}, "kubectl exec -it box -- /bin/sh"),
    ],
)
def test_the_operators_shell(engine, more, line):
    assert shell_command(engine, **more) == line.split()


def test_the_operators_shell_gets_kubectls_environment_by_a_file():
    command = shell_command("kubectl", ansible_kubectl_local_env_vars={"KEY": "it's secret"})
    assert "secret" not in str(command)
    assert subprocess.run(command, input="echo $KEY", capture_output=True, text=True).stdout == "it's secret\n"


def test_a_plugin_written_for_ansible_has_no_shell():
    with pytest.raises(CallboardError, match="cannot open a shell"):
        shell_command("community.general.chroot")
