"""A few seeds of each generator, under both programs. README.md here says how to run more."""

import importlib
import random
from pathlib import Path

import pytest

from generators import differences

GENERATORS = sorted(path.stem for path in Path(__file__).parent.glob("generate_*.py"))
SEEDS = (1, 2, 3)

pytestmark = pytest.mark.usefixtures("usual_umask")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("generator", GENERATORS)
def test_both_programs_agree(generator, seed):
    case = importlib.import_module(f"generators.{generator}").generate(random.Random(seed))
    expected = differences.reference(case)
    assert not differences.was_refused(expected)
    assert differences.differences(case, expected) == []


def test_a_difference_is_shrunk_to_its_cause():
    cause = {"name": "whose", "debug": {"msg": "{{ 'bin/callboard' in lookup('pipe', 'ps -o args= $PPID') }}"}}
    bystanders = {"block": [{"debug": {"msg": "this task is the same under both programs"}}] * 3}
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [bystanders, cause]}
    case = {"args": ["site.yml"], "files": {"site.yml": [play]}}
    shrunk = differences.shrink(case, tries=4)
    assert shrunk["files"]["site.yml"][0]["tasks"] == [cause]
