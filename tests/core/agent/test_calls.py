import hashlib
import io
import os
import random
import shutil
import subprocess
import sys

import pytest

from callboard.core.agent.remote import frames
from callboard.core.errors import CallboardError, CancelledError, LimitError
from callboard.core.plugin_api.connection import Bundle
from callboard.core.runtime.cancellation import Cancellation
from support.cli import wait_until
from support.target import is_alive, local_target, make_target, probe, read_pids, shell

LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
both_ways = pytest.mark.parametrize("isolated", [False, True], ids=["thread", "fork"])


@both_ways
def test_arguments_and_payload_arrive_whole(isolated):
    answer = probe(local_target(), "echo", isolated=isolated, options={"payload": b"x" * 3_000_000}, text="é\udcff\0")
    assert answer == {"args": {"text": "é\udcff\0"}, "payload": "x" * 3_000_000}


@both_ways
def test_streams_larger_than_the_window(isolated):
    data = random.Random(1).randbytes(3 * frames.WINDOW + 5)
    options = {"upload": lambda: io.BytesIO(data)}
    assert probe(local_target(), "digest", isolated=isolated, options=options) == hashlib.sha256(data).hexdigest()
    received = io.BytesIO()
    probe(local_target(), "download", isolated=isolated, options={"download": received}, times=7)
    assert received.getvalue() == bytes(range(256)) * 4096 * 7


def test_an_upload_is_opened_only_if_it_is_read():
    assert probe(local_target(), "echo", options={"upload": lambda: pytest.fail("opened")})["args"] == {}


def test_isolated_calls_are_forks_of_a_warm_process_with_one_thread(pool):
    options = {"warm": "test_probes.probes:warm"}
    first, second = (probe(make_target(pool, LOCAL), "identity", isolated=True, options=options) for _ in range(2))
    unwarmed = [probe(make_target(pool, LOCAL), "identity", isolated=True) for _ in range(2)]
    assert first["pid"] == second["pid"] and len({each["pid"] for each in (first, *unwarmed)}) == 3
    assert (first["threads"], first["warmed"], unwarmed[0]["warmed"]) == (1, 1, 2)


@both_ways
def test_calls_run_at_once(isolated, tmp_path, background):
    command = f"echo $$ >>{tmp_path}/in; while [ $(wc -l <{tmp_path}/in) -lt 5 ]; do sleep 0.05; done; echo met"
    calls = [background(shell, local_target(), command, isolated=isolated) for _ in range(5)]
    assert [call.result(60) for call in calls] == ["met"] * 5


@both_ways
def test_output_is_live(isolated, tmp_path):
    seen = []

    def on_output(stream, data):
        seen.append((stream, data))
        (tmp_path / "seen").touch()

    command = f"echo one; until [ -e {tmp_path}/seen ]; do sleep 0.02; done; echo two >&2"
    shell(local_target(), command, isolated=isolated, options={"on_output": on_output})
    assert seen == [("stdout", b"one\n"), ("stderr", b"two\n")]


@both_ways
def test_cancelling_ends_all_that_a_command_started(isolated, tmp_path, background):
    cancellation = Cancellation()
    pids = tmp_path / "pids"
    command = f"trap '' TERM; timeout 300 sleep 300 & echo $$ $! >{pids}; sleep 300"
    call = background(shell, local_target(cancellation=cancellation), command, isolated=isolated)
    started = read_pids(pids, 2)
    cancellation.cancel("enough")
    assert isinstance(call.exception(60), CancelledError)
    wait_until(lambda: not any(map(is_alive, started)))
    assert shell(local_target(), "echo well", isolated=isolated) == "well"


@both_ways
def test_a_daemon_that_holds_stdout_neither_hangs_the_call_nor_ends_with_the_agent(isolated, pool):
    pid = int(shell(make_target(pool, LOCAL), "sleep 300 & echo $!", isolated=isolated))
    try:
        pool.close()
        assert is_alive(pid)
    finally:
        os.kill(pid, 9)


def test_200_megabytes_are_cut_and_said_to_be():
    live = []
    options = {"on_output": lambda stream, data: live.append(data)}
    done = probe(local_target(), "run", options=options, argv=["head", "-c", "200000000", "/dev/zero"])
    assert (done["rc"], done["size"], done["truncated"]) == (0, frames.OUTPUT_LIMIT, True)
    assert b"".join(live)[frames.OUTPUT_LIMIT :] == b"\n[output cut at the limit of 16 MiB]\n"
    with pytest.raises(LimitError, match="limit of 16 MiB"):
        local_target().raw("head -c 20000000 /dev/zero")


def test_a_command_need_not_read_its_input():
    assert probe(local_target(), "run", argv=["head", "-c", "2"], stdin="ab" * 500_000)["stdout"] == "ab"


@both_ways
def test_an_exception_fails_only_its_call(isolated):
    with pytest.raises(CallboardError, match=r"^ValueError: no good$"):
        probe(local_target(), "fail", isolated=isolated)
    assert shell(local_target(), "echo well", isolated=isolated) == "well"


@pytest.mark.parametrize(("isolated", "message"), [(False, "agent ended unexpectedly"), (True, "killed by signal 9")])
def test_a_killed_process_is_reported_and_replaced(isolated, message, pool):
    with pytest.raises(CallboardError, match=message):
        probe(make_target(pool, LOCAL), "die", isolated=isolated)
    assert shell(make_target(pool, LOCAL), "echo well", isolated=isolated) == "well"


@both_ways
def test_the_temporary_directory_is_private_and_ends_with_the_agent(isolated, pool, tmp_path):
    target = make_target(pool, LOCAL | {"ansible_remote_tmp": str(tmp_path / "a/b")})
    directory = probe(target, "temp_dir", isolated=isolated)
    assert (os.path.dirname(directory), os.stat(directory).st_mode & 0o777) == (str(tmp_path / "a/b"), 0o700)
    pool.close()
    assert not os.path.exists(directory)


def test_modules_in_the_working_directory_are_not_imported(pool, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    assert shell(make_target(pool, LOCAL), "pwd") == str(tmp_path)


def test_a_bundle_carries_data():
    bundle = Bundle("reader", {"reader": "def read(call): return call.bundle('reader').decode()"}, b"content")
    assert local_target().call("reader:read", {}, bundles=(bundle,)) == "content"


@both_ways
def test_the_oldest_python(isolated):
    python = shutil.which("python3.8")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip("needs python3.8 on PATH")
    assert shell(local_target(python=python), "echo well", isolated=isolated) == "well"
