"""Writing files on BSD and macOS, whose ways are imitated here."""

import os
import stat
import sys
from types import SimpleNamespace

import pytest

from callboard.core.agent import remote
from support.privileges import require_root

sys.modules.setdefault("callboard_agent", remote)  # its name on a host
from callboard.plugins.module.remote import writing  # noqa: E402
from callboard.plugins.module.remote.attributes import Attributes  # noqa: E402

TASK = SimpleNamespace(
    args={"unsafe_writes": False},
    check=False,
    umask=lambda: 0o022,
    call=SimpleNamespace(check_cancelled=lambda: None),
)


def write(path):
    writing.replace(TASK, str(path), [b"new"], Attributes(TASK, owners=False))
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(("directory_mode", "group"), [(0o755, os.getegid()), (0o2755, 4321)])
def test_a_new_file_has_its_directorys_group_only_if_that_is_setgid(tmp_path, monkeypatch, directory_mode, group):
    require_root()
    os.chown(tmp_path, -1, 4321)
    tmp_path.chmod(directory_mode)
    real_open = os.open

    def open_as_on_bsd(*args):
        descriptor = real_open(*args)
        os.fchown(descriptor, -1, 4321)
        return descriptor

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_as_on_bsd)
        write(tmp_path / "file")
    assert (tmp_path / "file").stat().st_gid == group


def test_a_replaced_file_keeps_its_flags_but_for_compression(tmp_path, monkeypatch):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    flags = {path.stat().st_ino: stat.UF_NODUMP | stat.UF_HIDDEN | stat.UF_COMPRESSED}
    real_stat = os.stat

    def stat_with_flags(name, **options):
        status = real_stat(name, **options)
        members = {member: getattr(status, member) for member in dir(status) if member.startswith("st_")}
        return SimpleNamespace(**members | {"st_flags": flags.get(status.st_ino, 0)})

    def chflags(name, value):
        flags[real_stat(name).st_ino] = value

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", stat_with_flags)
        patch.setattr(os, "chflags", chflags, raising=False)
        write(path)
    assert flags[path.stat().st_ino] == stat.UF_NODUMP | stat.UF_HIDDEN
