"""Native modules read and write local times in the zone of the task's `environment`."""

import time
from datetime import datetime, timedelta, timezone

import pytest

from callboard.plugins.module import command, files, native, probes
from support.modules import Context
from support.target import local_target

ZONE = timezone(timedelta(hours=11, minutes=30))


@pytest.fixture
def context(tmp_path):
    return Context(local_target(), tmp_path, environment={"TZ": "EAST-11:30"})


def seconds(text, form):
    return datetime.strptime(text, form).replace(tzinfo=ZONE).timestamp()


def test_a_commands_start_and_end(context):
    before = int(time.time())
    result = command.COMMAND.run(context, {"cmd": "true"})
    start, end = (seconds(result[key], "%Y-%m-%d %H:%M:%S.%f") for key in ("start", "end"))
    assert before <= start <= end <= time.time()


def test_a_files_time(context, tmp_path):
    files.FILE.run(context, {"path": str(tmp_path / "a"), "state": "touch", "modification_time": "200102030405.06"})
    assert (tmp_path / "a").stat().st_mtime == datetime(2001, 2, 3, 4, 5, 6, tzinfo=ZONE).timestamp()


def test_a_backups_name(context, tmp_path):
    (tmp_path / "a").touch()
    before = int(time.time())
    backup = files.LINEINFILE.run(context, {"path": str(tmp_path / "a"), "line": "x", "backup": True})["backup"]
    assert before <= seconds(backup.rpartition(".")[2], "%Y-%m-%d@%H:%M:%S~") <= time.time()


def test_the_minimal_facts(context, monkeypatch):
    monkeypatch.setattr(native, "real_module", lambda name: None)
    facts = probes.SETUP.run(context, {"gather_subset": "!min,date_time"})["ansible_facts"]["ansible_date_time"]
    assert (facts["tz"], facts["tz_dst"], facts["tz_offset"]) == ("EAST", "EAST", "+1130")
