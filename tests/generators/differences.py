"""Runs a generated case under both programs, and shrinks one on which they differ.

A case is as in tests/conformance, but a file may be YAML data in place of text, and `args` is a list of
words, in which a flag with its value counts as one. Those are the parts that shrinking can take away.
"""

import copy
import hashlib
import json
import runpy
import sys
from pathlib import Path

import yaml

_runner = runpy.run_path(str(Path(__file__).parents[1] / "conformance" / "run"))
_PROGRAMS = Path(sys.executable).parent
_SECONDS_PER_RUN = 300
_NOT_A_PLAYBOOK = (1, 4, 5, 250)  # exit codes, when there is no recap either


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True

    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


class Vaulted(str):
    """The envelope of an inline `!vault` value."""


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(Vaulted, lambda dumper, text: dumper.represent_scalar("!vault", str(text), "|"))


def to_yaml(data):
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=1000)


def as_recordable(case):
    files = {path: content if isinstance(content, str) else to_yaml(content) for path, content in case["files"].items()}
    return case | {"args": " ".join(case["args"]), "files": files}


def observe(case, program):
    seen, _ = _runner["observe"](as_recordable(case), [str(_PROGRAMS / program)], _SECONDS_PER_RUN)
    return seen


def reference(case, cache=None):
    """What ansible-playbook does. With a `cache` directory, it runs each case only once."""
    if cache is None:
        return observe(case, "ansible-playbook")
    digest = hashlib.sha256(json.dumps(as_recordable(case)).encode()).hexdigest()
    path = Path(cache, f"{digest}.json")
    if not path.exists():
        path.write_text(json.dumps(observe(case, "ansible-playbook")))
    return json.loads(path.read_text())


def differences(case, expected):
    """Lines with `-` for Ansible and `+` for callboard."""
    return _runner["problems"](case, expected, observe(case, "callboard"), "")


def was_refused(seen):
    return all(run["exit"] in _NOT_A_PLAYBOOK and not run.get("recap") for run in seen["runs"])


def shrink(case, cache=None, tries=80):
    """A smaller case on which the programs still differ. Each try runs both."""
    refused = was_refused(reference(case, cache))
    subject = _subject(differences(case, reference(case, cache)))
    needed = set()
    while tries:
        # The largest part first. After a removal, the others may have moved, so they are listed anew.
        parts = [place for place in _places(case) if _signature(case, place) not in needed]
        if not parts:
            break
        place = max(parts, key=lambda place: len(str(_at(case, place))))
        smaller = copy.deepcopy(case)
        del _at(smaller, place[:-1])[place[-1]]
        tries -= 1
        expected = reference(smaller, cache)
        if was_refused(expected) == refused and _subject(differences(smaller, expected)) == subject:
            case = smaller
        else:
            needed.add(_signature(case, place))
    return case


def _subject(lines):
    """What differs first, such as `runs 1 exit`. Shrinking must not stray to another difference."""
    return lines[0][2:].partition(":")[0] if lines else None


def _at(data, place):
    for key in place:
        data = data[key]
    return data


def _signature(case, place):
    """Tells a part that was found to be needed, even after its neighbours or its own parts are gone."""
    keys = tuple(key for key in place if isinstance(key, str))
    part = _at(case, place)
    return keys, len(place), str(part.get("name", part) if isinstance(part, dict) else part)


def _places(data, place=()):
    """The path to each part that could be removed."""
    if isinstance(data, dict):
        keys = [key for key in data if key not in ("hosts", "gather_facts", "name")]
    elif isinstance(data, list):
        keys = range(len(data))
    else:
        return
    for key in keys:
        if place:
            yield (*place, key)
        yield from _places(data[key], (*place, key))
