"""`callboard runs`, `changes`, `compare` and `report`, on the journals of real runs."""

import json
import stat
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from support.cli import Project

VERSION_1 = Path(__file__).parents[2] / "core/journal/version-1.jsonl"
MARKUP = "<script>alert(1)</script> ![x](http://example.org/x) ``` | <img src=x>"
PLAYBOOK = """
- hosts: all
  gather_facts: false
  tasks:
    - name: "Configure MARKUP"
      copy: {content: "{{ port }}\\n```\\nMARKUP", dest: "{{ inventory_hostname }}.conf"}
    - name: Keep a secret
      copy: {content: "hidden-{{ port }}", dest: "{{ inventory_hostname }}.key"}
      no_log: true
    - name: Wait
      command: sleep {{ pause | default(0) }}
      changed_when: false
    - name: Check
      fail: {msg: "Broken MARKUP"}
      when: inventory_hostname == broken | default('')
""".replace("MARKUP", MARKUP)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A dry run, a run that changes, one that does not, and a bad one."""
    project = Project(tmp_path_factory.mktemp("history"))
    project.play(PLAYBOOK, "-e", "port=eighty", "--check", "-l", "a,b", "--skip-tags", "slow")
    project.play(PLAYBOOK, "-e", "port=eighty")
    project.play(PLAYBOOK, "-e", "port=eighty")
    project.play(PLAYBOOK, "-e", "port=ninety broken=b pause=3 token=s3cret-value", "--diff")
    project.ids = [json.loads(line)["id"] for line in project.run("runs", "--json").stdout.splitlines()][::-1]
    return project


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_runs_tells_a_dry_run_from_a_real_one_and_keeps_no_value(project):
    heading, last, *_, first = (line.split() for line in project.run("runs").stdout.splitlines())
    assert {"MODE", "INVENTORY", "LIMIT", "TAGS"} <= set(heading)
    assert first[4:-1] == ["check", "would", "change", "2", "site.yml", "hosts", "a,b", "!slow"]
    assert last[4:6] == ["real", "failed"]
    assert json.loads(project.run("runs", "--json").stdout.splitlines()[0])["extra_vars"] == [
        "port",
        "broken",
        "pause",
        "token",
    ]
    assert not any("s3cret-value" in path.read_text() for path in project.home.rglob("*.jsonl"))


def test_changes_fold_equal_diffs(project):
    shown = project.run("changes").stdout
    assert shown.count("+ninety") == 1 and "3 hosts: a, b, c" in shown
    assert "Hidden by no_log." in shown and "hidden-" not in shown


def test_changes_without_diff_name_the_paths(project):
    shown = project.run("changes", project.ids[1], "-l", "all:!b:!c", "--by-host").stdout
    assert "a.conf" in shown and "b.conf" not in shown and "eighty" not in shown and "no --diff" in shown
    assert "Changed nothing." in project.run("changes", project.ids[2]).stdout
    assert "Would change" in project.run("changes", project.ids[0]).stdout


def test_compare_names_what_is_new_and_exits_0(project):
    done = project.run("compare")
    failing, changing, slower = done.stdout.split("\n\n")[1:]
    assert done.returncode == 0
    assert failing.startswith("Newly failing\n  Check  1 host: b")
    assert changing.startswith("Newly changing\n  Configure")
    assert slower.startswith("Much slower") and "Wait  3 hosts" in slower
    assert "Nothing newly fails" in project.run("compare", project.ids[2], project.ids[2]).stdout


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_in_a_report_text_stays_text(project, name):
    assert project.run("report", "-o", name).returncode == 0
    path = project.path / name
    source = path.read_text()
    page = Page(source if name.endswith("html") else MarkdownIt("commonmark").enable("table").render(source))
    assert not page.tags & {"script", "img", "a", "link"}
    for words in (f"Configure {MARKUP}", f"Broken {MARKUP}", f"``` {MARKUP}", "+ninety", "Where the time went"):
        assert words in page.text.replace("\n", "")
    assert "hidden-" not in source and "s3cret-value" not in source
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["changes", "-l", "ungruped"], 1, "Did you mean 'ungrouped'"),
        (["changes", "nothing"], 1, "There is no run 'nothing'"),
        (["compare", "one"], 2, "name two runs, or none"),
        (["report", "-o", "report.pdf"], 2, "must end in .html or .md"),
        (["report", "-o", "missing/report.md"], 1, "Cannot write missing/report.md"),
    ],
)
def test_mistakes_are_named(project, words, code, message):
    done = project.run(*words)
    assert (done.returncode, message in done.stderr) == (code, True), done.stderr


def test_a_journal_of_the_first_format_serves_them_all(project):
    assert "+new" in project.run("changes", VERSION_1).stdout
    assert "Only in the earlier run" in project.run("compare", VERSION_1, project.ids[1]).stdout
    assert project.run("report", VERSION_1, "-o", "old.html").returncode == 0
    text = Page((project.path / "old.html").read_text()).text
    assert "+new" in text and "'Restart' was notified and did not run on web2" in text
