"""Each case recorded from ansible-playbook, run with callboard. README.md here says how to add one."""

import json
import runpy
from pathlib import Path

import pytest
import yaml

from support.cli import CALLBOARD

HERE = Path(__file__).parent
runner = runpy.run_path(str(HERE / "run"))


def cases():
    for source in sorted((HERE / "cases").glob("*.yml")):
        recorded = json.loads(source.with_suffix(".expected.json").read_bytes())
        for case in yaml.load(source.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            yield pytest.param(case, recorded.get(case["name"]), id=f"{source.stem}/{case['name']}")


@pytest.mark.usefixtures("usual_umask")
@pytest.mark.parametrize(("case", "expected"), cases())
def test_behaves_as_ansible_did(case, expected):
    seen, printed = runner["observe"](case, [CALLBOARD], 180)
    assert runner["problems"](case, expected, seen, printed) == [], printed
