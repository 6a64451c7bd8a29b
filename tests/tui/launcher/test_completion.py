import pytest

from support.launching import write_shop


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("callboard -i production site.yml -l w", {"web", "web-1", "web-2", "web-3"}),
        ("callboard -i production site.yml -l web,d", {"web,db", "web,db-1"}),
        ("callboard exec -i production d", {"db", "db-1"}),
        ("callboard site.yml --skip-tags config,pa", {"config,packages"}),
        ("callboard -i inventory.sh site.yml -l c", set()),
    ],
)
def test_the_shell_completes_hosts_groups_and_tags(project, line, expected):
    write_shop(project)
    answer = project.home / "answer"
    shell = {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line)), "_ARGCOMPLETE_IFS": " "}
    project.run(**shell, _ARGCOMPLETE_STDOUT_FILENAME=str(answer))
    assert set(answer.read_text().split()) == expected
    assert not list(project.path.glob("*.ran"))
