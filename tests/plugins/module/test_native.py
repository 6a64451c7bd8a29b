"""What the native modules promise beyond agreeing with the real ones."""

import io
import os
import stat

import pytest

from callboard.core.errors import CallboardError, CancelledError
from callboard.plugins.action.host.copy import Copy
from callboard.plugins.action.host.template import Template
from callboard.plugins.module import command, files, native, probes
from callboard.plugins.module.remote import modes, selinux
from support.cli import wait_until
from support.modules import Context
from support.privileges import require_root
from support.target import local_target

needs_core = pytest.mark.skipif(native.real_module("file") is None, reason="needs ansible-core")
LARGE = os.urandom(3 << 20)


class Counting:
    """A target that counts its round trips. `reader` may stand between an upload and the link."""

    def __init__(self, target, reader=lambda file: file):
        self.target, self.reader = target, reader
        self.calls = self.uploads = self.payload_bytes = 0
        self.interpreter = target.interpreter
        self.has_agent, self.device_socket = target.has_agent, target.device_socket

    def call(self, function, args, *, upload=None, payload=b"", **options):
        def counted():
            self.uploads += 1
            return self.reader(upload())

        self.calls += 1
        self.payload_bytes += len(payload)
        return self.target.call(function, args, upload=upload and counted, payload=payload, **options)


@pytest.fixture
def context(tmp_path):
    return Context(Counting(local_target()), tmp_path)


@pytest.fixture
def no_core(monkeypatch):
    monkeypatch.setattr(native, "real_module", lambda name: None)


def act(action, context, **args):
    context.args = {key: str(value) if isinstance(value, os.PathLike) else value for key, value in args.items()}
    return action().run(context)


def test_copy_and_template_are_one_round_trip_each(context, tmp_path):
    (tmp_path / "t.j2").write_text("n={{ 6 * 7 }}\n")
    for changed in (True, False):
        assert act(Copy, context, content="x", dest=tmp_path / "a", mode="0600", backup=True)["changed"] is changed
        assert act(Template, context, src="t.j2", dest=tmp_path / "b", validate="grep 42 %s")["changed"] is changed
    assert (context.target.calls, context.target.uploads) == (4, 0)
    assert (tmp_path / "b").read_text() == "n=42\n"


def test_a_folder_of_small_files_shares_round_trips(context, tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    for number in range(50):
        (tmp_path / f"tree/sub/{number}").write_text(str(number))
    (tmp_path / "tree/large").write_bytes(LARGE)
    assert act(Copy, context, src="tree/", dest=tmp_path / "out")["changed"]
    assert context.target.calls == 3  # the large file, the small ones, the folders
    assert (tmp_path / "out/sub/49").read_text() == "49"
    assert (tmp_path / "out/large").read_bytes() == LARGE


def test_a_large_file_is_sent_only_when_it_differs(context, tmp_path):
    (tmp_path / "large").write_bytes(LARGE)
    assert [act(Copy, context, src="large", dest=tmp_path / "out")["changed"] for _ in range(2)] == [True, False]
    assert (context.target.uploads, context.target.payload_bytes) == (1, 0)
    (tmp_path / "large").write_bytes(LARGE[::-1])
    assert act(Copy, context, src="large", dest=tmp_path / "out")["changed"]
    assert (tmp_path / "out").read_bytes() == LARGE[::-1]


@pytest.fixture
def old_file(tmp_path):
    (tmp_path / "large").write_bytes(LARGE)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/file").write_text("old")
    return tmp_path / "out/file"


def test_an_interrupted_copy_leaves_the_old_file_alone(context, old_file):
    class Interrupted(io.BytesIO):
        def read(self, size=-1):
            if self.tell() > len(LARGE) // 2:
                context.cancellation.cancel("stop")
                context.cancellation.check()
            return super().read(size)

    context.target = Counting(local_target(cancellation=context.cancellation), lambda file: Interrupted(LARGE))
    with pytest.raises(CancelledError):
        act(Copy, context, src="large", dest=old_file)
    wait_until(lambda: os.listdir(old_file.parent) == ["file"], "the temporary file to go")
    assert old_file.read_text() == "old"


def test_a_source_that_changes_on_the_way_is_not_installed(context, old_file):
    context.target.reader = lambda file: io.BytesIO(LARGE[:-1])
    result = act(Copy, context, src="large", dest=old_file)
    assert result["failed"]
    assert "checksum" in result["msg"]
    assert (old_file.read_text(), os.listdir(old_file.parent)) == ("old", ["file"])


@pytest.mark.parametrize("module", ["copy", "lineinfile"])
def test_a_rewrite_keeps_owner_mode_and_extended_attributes(context, old_file, module):
    require_root()
    os.chown(old_file, 1234, 4321)
    old_file.chmod(0o2750)
    try:
        os.setxattr(old_file, "user.note", b"kept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    before = old_file.stat()
    if module == "copy":
        act(Copy, context, content="old\nnew\n", dest=old_file)
    else:
        files.LINEINFILE.run(context, {"path": str(old_file), "line": "new"})
    after = old_file.stat()
    assert old_file.read_text() == "old\nnew\n"
    assert after.st_ino != before.st_ino
    assert (after.st_uid, after.st_gid, after.st_mode) == (1234, 4321, before.st_mode)
    assert os.getxattr(old_file, "user.note") == b"kept"


def test_a_staged_file_takes_the_selinux_label_of_the_old_one(old_file, tmp_path, monkeypatch):
    require_root()
    try:
        os.setxattr(old_file, "security.selinux", b"system_u:object_r:etc_t:s0\0")
    except OSError:
        pytest.skip("labels cannot be set here")
    monkeypatch.setattr(selinux, "enabled", lambda: True)
    selinux.label_for(str(tmp_path / "large"), str(old_file))
    assert selinux.context_of(str(tmp_path / "large")) == "system_u:object_r:etc_t:s0"


def test_two_backups_in_one_second_are_both_kept(context, old_file):
    backups = [act(Copy, context, content=text, dest=old_file, backup=True)["backup_file"] for text in "ab"]
    assert [(old_file.parent / path).read_text() for path in backups] == ["old", "a"]


@pytest.mark.parametrize(
    ("wanted", "current", "expected"),
    [
        ("u=rwX,g=rX,o=", stat.S_IFDIR | 0o600, 0o750),
        ("u=rwX,g=rX,o=", stat.S_IFREG | 0o666, 0o640),
        ("+w", 0o444, 0o644),
        ("u+s-w,o+t", 0o755, 0o5555),
        ("g=u", 0o640, 0o660),
    ],
)
def test_symbolic_modes(wanted, current, expected):
    assert modes.resolve(wanted, current, lambda: 0o022) == expected


def test_output_is_live_and_odd_bytes_are_kept(context):
    result = command.SHELL.run(context, {"cmd": r"printf 'caf\351'; echo oops >&2"})
    assert (result["stdout"], result["stderr"]) == (r"caf\xe9", "oops")
    assert "not valid UTF-8" in result["warnings"][0]
    assert sorted(context.live) == [("stderr", b"oops\n"), ("stdout", b"caf\xe9")]


def test_output_past_the_limit_is_said_to_be_cut(context):
    result = command.SHELL.run(context, {"cmd": "head -c 20000000 /dev/zero | tr '\\0' x"})
    assert result["truncated"]
    assert len(result["stdout"]) < 20_000_000
    assert "limit" in result["warnings"][0]


def test_names_that_are_not_utf8_survive(context, tmp_path):
    os.symlink(b"caf\xe9", os.fsencode(tmp_path / "link"))
    assert files.STAT.run(context, {"path": str(tmp_path / "link")})["stat"]["lnk_target"].startswith("caf")


@needs_core
def test_what_is_not_native_goes_to_the_real_module(context, tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/leaf").write_text("leaf")
    assert act(Copy, context, src=f"{tmp_path}/tree/", dest=tmp_path / "out", remote_src=True)["changed"]
    assert (tmp_path / "out/leaf").read_text() == "leaf"
    assert act(Copy, context, content="x", dest=tmp_path / "labelled", setype="etc_t")["changed"]
    assert (tmp_path / "labelled").read_text() == "x"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ({"attributes": "+i"}, "'attributes' of copy needs ansible-core"),
        ({"src": "/tmp", "remote_src": True}, "with remote_src needs ansible-core"),
        ({"mdoe": "0600"}, "Did you mean 'mode'"),
        ({"backup": "perhaps"}, "unable to convert to bool"),
    ],
)
def test_without_ansible_core_it_is_an_error(context, tmp_path, no_core, args, words):
    with pytest.raises(CallboardError, match=words):
        act(Copy, context, dest=tmp_path / "out", **(args if "src" in args else args | {"content": "x"}))
    assert not (tmp_path / "out").exists()


@needs_core
def test_the_minimal_facts_are_the_real_ones(context, tmp_path, request):
    (tmp_path / "a.fact").write_text("[part]\nkey=value\n")
    (tmp_path / "b.fact").write_text("#!/bin/sh\necho '{\"n\": 1}'\n")
    (tmp_path / "b.fact").chmod(0o755)
    args = {"gather_subset": "min", "fact_path": str(tmp_path)}
    real = probes.SETUP.run(context, args)["ansible_facts"]
    request.getfixturevalue("no_core")
    ours = probes.SETUP.run(context, args)["ansible_facts"]
    assert ours.keys() < real.keys()
    assert ours["ansible_date_time"].keys() == real["ansible_date_time"].keys()
    assert ours["ansible_local"] == {"a": {"part": {"key": "value"}}, "b": {"n": 1}}
    same = ours.keys() - {"ansible_date_time", "ansible_env", "ansible_python", "ansible_service_mgr"}
    assert {key: ours[key] for key in same} == {key: real[key] for key in same}


def test_the_minimal_facts_say_what_they_leave_out(context, no_core):
    result = probes.SETUP.run(context, {"gather_subset": "network", "filter": "os_*"})
    assert list(result["ansible_facts"]) == ["ansible_os_family"]
    assert "network" in result["warnings"][0]
