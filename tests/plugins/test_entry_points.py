"""The example in docs/plugins.md, installed as a package and used."""

import re
import tomllib
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/plugins.md").read_text()


def test_the_documented_plugins_work(project):
    declared, source = (re.search(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL)[1] for kind in ("toml", "python"))
    groups = tomllib.loads(declared)["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {place}" for group, points in groups.items() for name, place in points.items()]
    project.write("site/acme-1.dist-info/entry_points.txt", "\n".join(lines))
    project.write("site/acme-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    project.write("site/acme_plugins.py", source)
    done = project.play(
        """
        - hosts: a
          gather_facts: false
          tasks:
            - debug: {msg: "{{ lookup('greeting', 'you', word='hi') | shout(2) }}"}
            - touch_all: {paths: [one, two]}
            - touch_all:
        """,
        PYTHONPATH=str(project.path / "site"),
    )
    assert "HI YOU FROM A!!" in done.stdout
    assert (project.path / "one").exists() and (project.path / "two").exists()
    assert "touch_all needs 'paths'." in done.stdout
