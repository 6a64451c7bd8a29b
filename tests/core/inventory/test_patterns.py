import pytest
from hypothesis import given
from hypothesis import strategies as st

from callboard.core.errors import CallboardError, LimitError, ParseError
from callboard.core.inventory import match_in_groups
from callboard.core.inventory.addresses import expand_ranges, split_port
from support.inputs import collected_warnings, make_inventory, seeded

HOSTS = "solo\nfe80::1\n[web]\nw1\nw2\nw3\n[db]\nd1.example.org\nw1\n[empty]\n[prod:children]\ndb\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("patterns") / "hosts"
    path.write_text(HOSTS)
    return path


@pytest.fixture(scope="module")
def inventory(path):
    return make_inventory(path)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("all", "solo fe80::1 w1 w2 w3 d1.example.org"),
        ("db:web", "d1.example.org w1 w2 w3"),
        ("db web", "d1.example.org w1 w2 w3"),
        (["w3", "solo, w2"], "w3 solo w2"),
        ("!w2:web:!db", "w3"),
        ("&prod,web", "w1"),
        ("!web:!ungrouped", "d1.example.org"),
        ("*.org", "d1.example.org"),
        ("w?", "w1 w2 w3"),
        (r"~w[12]$", "w1 w2"),
        ("web[0]:web[-1]", "w1 w3"),
        ("web[0:1]", "w1 w2"),
        ("web[1:]", "w2 w3"),
        ("fe80::1", "fe80::1"),
        ("localhost", "localhost"),
        ("empty", ""),
    ],
)
def test_patterns(inventory, pattern, expected):
    with collected_warnings() as warnings:
        assert inventory.match(pattern) == expected.split()
    assert not warnings
    assert match_in_groups(pattern, inventory.groups()) == expected.split()


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("web[3]", "beyond its 3 hosts"), ("~(", "not a valid regular expression"), ("! w1", "Invalid")],
)
def test_bad_patterns(inventory, pattern, cause):
    with pytest.raises(CallboardError, match=cause):
        inventory.match(pattern)


def test_a_name_that_matches_nothing(path, inventory):
    with collected_warnings() as warnings:
        assert (
            inventory.match("w1:nope")
            == make_inventory(path, host_pattern_mismatch="ignore").match("w1:nope")
            == ["w1"]
        )
    assert warnings == ["No host or group matches the pattern 'nope'."]
    with pytest.raises(CallboardError, match="nope"):
        make_inventory(path, host_pattern_mismatch="error").match("nope")


def test_order(inventory):
    assert inventory.match("w2,w3,w1", order="reverse_inventory") == ["w1", "w3", "w2"]
    assert inventory.match("w2,w3,w1", order="reverse_sorted") == ["w3", "w2", "w1"]
    assert sorted(inventory.match("web", order="shuffle")) == inventory.match("web", order="sorted")
    with pytest.raises(CallboardError, match="order cannot be 'random'"):
        inventory.match("web", order="random")


def test_limit(path, project):
    retry = project.write("site.retry", "w2\r\n\r\nw3 \r\n".encode("utf-16"))
    limited = make_inventory(path, limit=f"@{retry},solo,!w3")
    assert (limited.match("all"), limited.match("localhost")) == (["solo", "w2"], [])
    assert make_inventory(path, limit=f"@{project.write('my hosts', 'w1')}").match("all") == ["w1"]
    assert limited.match("web", limited=False) == limited.groups()["web"] == ["w1", "w2", "w3"]
    for limit, cause in [("empty", "leaves none"), ("@nope", "No such file"), ("@/", "Is a directory")]:
        with pytest.raises(CallboardError, match=cause):
            make_inventory(path, limit=limit)


PIECES = ["web", "db", "w1", "*", "?", ":", ",", "!", "&", "~", "[", "]", "0", "-1", " ", "(", "\\", "{9999999999}"]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_any_pattern_gives_known_hosts_once_or_an_error(inventory, pattern):
    try:
        with collected_warnings():
            hosts = inventory.match(pattern)
    except CallboardError:
        return
    assert len(hosts) == len(set(hosts) & set(inventory.hosts))


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("h:22", ("h", 22)),
        ("[::1]:22", ("::1", 22)),
        ("fe80::22", ("fe80::22", None)),
        ("h[1:2]:22", ("h[1:2]", 22)),
        ("h:x", ("h:x", None)),
    ],
)
def test_ports(address, expected):
    assert split_port(address, ranges=True) == expected


def test_ranges():
    assert expand_ranges("h[08:10]") == ["h08", "h09", "h10"]
    assert expand_ranges("[a:b]-[:4:4].x") == ["a-0.x", "a-4.x", "b-0.x", "b-4.x"]
    assert expand_ranges("h[3:1][1:99999999999]") == []


@pytest.mark.parametrize("pattern", ["h[1]", "h[1:]", "h[01:100]", "h[c:a]", "h[a:3]", "h[1:3:0]", "h[1:3"])
def test_bad_ranges(pattern):
    with pytest.raises(ParseError, match="host range"):
        expand_ranges(pattern)


@pytest.mark.parametrize("pattern", [f"h[1:{10**30}]", "h[0:999][0:999]", "h" + "[a:z]" * 500])
def test_huge_ranges(pattern):
    with pytest.raises(LimitError, match="limit"):
        expand_ranges(pattern)
