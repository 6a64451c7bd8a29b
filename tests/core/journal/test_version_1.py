"""`version-1.jsonl` is a real journal of the first format. It is never edited: every release must still read it."""

import json
from pathlib import Path

from callboard.core.journal import read_events
from callboard.core.journal.format import encode_line
from support.cli import recap

FIXTURE = Path(__file__).with_name("version-1.jsonl")


def test_every_event_is_read_and_no_field_is_lost():
    written = [json.loads(line) for line in FIXTURE.read_bytes().splitlines()[1:]]
    read = [json.loads(encode_line(event)) for event in read_events(str(FIXTURE))]
    assert len(read) == len(written)
    for now, then in zip(read, written, strict=True):
        assert {key: now[key] for key in then} == then


def test_it_replays(project):
    replay = project.run("replay", FIXTURE)
    assert replay.returncode == 0
    for line in ("changed: [web1] => (item=twø)", "+new", "included: /srv/ops/more.yml for web1, web2"):
        assert line in replay.stdout.splitlines()
    assert {host: counts["failed"] for host, counts in recap(replay.stdout).items()} == {"web1": 0, "web2": 1}
    assert "'Restart' was notified and did not run on web2" in replay.stderr
