import datetime
import pickle

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from callboard.core.errors import CallboardError, LimitError, MissingFileError, ParseError
from callboard.core.loader.limits import MAX_DEPTH
from callboard.core.loader.search import vars_files
from callboard.core.source import Origin, SourceStr
from callboard.core.values import masking
from callboard.core.vault import VaultValue, encrypt
from support.inputs import SAVED_FORMS, collected_warnings, make_loader, seeded


@pytest.fixture
def load(project):
    return lambda content, **options: make_loader(**options).load(str(project.write("data.yml", content)))


def test_values_and_keys_know_their_place():
    data = make_loader().parse("a:\n  - x\n  - {b: y}\n", "f.yml")
    assert data.origin == next(iter(data)).origin == Origin("f.yml", 1, 1)
    assert data["a"].origin == Origin("f.yml", 2, 3)
    assert data["a"][1]["b"].origin == Origin("f.yml", 3, 9)
    assert pickle.loads(pickle.dumps(data))["a"][0].origin == Origin("f.yml", 2, 5)


def test_json_is_read_as_json_and_has_places():
    data = make_loader().parse('{\n\t"n": 1e3, "q": "\\"[{",\n\t"l": ["\\ud83d\\ude00"]}', "f.json")
    assert data == {"n": 1000.0, "q": '"[{', "l": ["😀"]}
    assert data["l"][0].origin == Origin("f.json", 3, 8)


def test_json_spellings_of_unsafe_and_vault():
    data = make_loader().parse('[{"__ansible_unsafe": "{{ x }}"}, {"__ansible_vault": "$ANSIBLE_VAULT"}]')
    assert (type(data[0]), type(data[1])) == (str, VaultValue)


def test_scalars_follow_yaml_1_1():
    data = make_loader().parse("[yes, '1', 0o7, 010, 1:30, 1e3, 1.5, ~, 2020-01-02, !!str 1, !!binary aGk=]")
    assert data == [True, "1", "0o7", 8, 90, "1e3", 1.5, None, datetime.date(2020, 1, 2), "1", b"hi"]


def test_unsafe_removes_trust_at_every_depth():
    data = make_loader().parse("a: !unsafe {b: ['{{ x }}']}\nc: '{{ x }}'")
    assert (type(data["a"]["b"][0]), type(data["c"])) == (str, SourceStr)
    assert type(make_loader().parse("a: x", trusted=False)["a"]) is str


def test_merge_keys_yield_to_own_keys_and_earlier_parents():
    with collected_warnings() as warnings:
        data = make_loader().parse("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}")
    assert (data[2], warnings) == ({"x": 3, "y": 1, "z": 2}, [])


def test_duplicate_keys(load):
    with collected_warnings() as warnings:
        assert load("a: 1\na: 2") == load("a: 1\na: 2", duplicate_dict_key="ignore") == {"a": 2}
    assert len(warnings) == 1
    assert "duplicate mapping key 'a'" in warnings[0]
    with pytest.raises(ParseError, match="duplicate"):
        load("a: 1\na: 2", duplicate_dict_key="error")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a:\n\tb: 1", 2, "Tabs"),
        ("a: 1\nb: {{ x }}", 2, "missing quotes"),
        ("a: 1\nb: {{ x }}/y", 2, "missing quotes"),
        ("- {{ x[0] }}", 1, "missing quotes"),
        ("a:\n  b: 1\n  \tc: 2", 3, "Tabs"),
        ('a: "say "hi""', 1, "same quote"),
        ("a: ['b' 'c']", 1, "expected ','"),
        ("a: b: c", 1, "Colons"),
        ("a: 'b' c", 1, "same quote"),
        ("a: 1\n---\nb: 2", 2, "single document"),
        ("a: *.conf", 1, "alias"),
        ("a: &x [*x]", 1, "alias"),
        ("a: !secret b", 1, "tag"),
        ("a: !vault [b]", 1, "requires a string"),
        ("a: 2020-13-45", 1, "not a valid timestamp"),
        ("a: 1\nb: \x00", 2, r"U\+0000"),
        ("a:\n  b: 1\n c: 2", 3, "did not find expected key"),
        ("a: {<<: 1}", 1, "merging"),
        ("a:\xa01\nb: 2", 1, "no-break"),
        ("```yaml\na: 1", 1, "Markdown"),
        ("---\n$ANSIBLE_VAULT;1.1;AES256\n3030", 0, "must start with"),
    ],
)
def test_errors_name_cause_and_place(load, text, line, cause):
    with pytest.raises(ParseError, match=cause) as caught:
        load(text)
    assert caught.value.origin.line == line


@pytest.mark.parametrize("save", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_files_as_people_save_them(load, save):
    text = "---\nname: café\nlist:\n  - 1\n"
    assert load(save(text)) == load(save('{"name": "café",\n"list": [1]}\n')) == {"name": "café", "list": [1]}
    assert load(save(encrypt(save(text), b"pw").decode()), password=b"pw") == {"name": "café", "list": [1]}


def test_another_encoding_is_named(load):
    with pytest.raises(ParseError, match=r"Line 2 .* not valid UTF-8"):
        load("a: 1\nb: café".encode("latin-1"))


def chain(link, length):
    return "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} {link.replace('@', f'*a{n}')}\n" for n in range(length))


@pytest.mark.parametrize(
    "text",
    [
        chain("[@, @, @, @, @, @, @, @, @]", 12),
        chain("[@]", 500),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 5000}]",
        "[" * 200_000,
        "[" * 200 + "]" * 200,
        "a: " + "{b: " * 200_000,
        "- " * 200_000,
    ],
    ids=["bomb", "deep-aliases", "long-aliases", "open-lists", "json", "open-maps", "dashes"],
)
def test_limits(load, text):
    with pytest.raises(LimitError, match="limit"):
        load(text)


def test_the_deepest_allowed_data_can_go_to_a_worker(load):
    data = load("{a: " * MAX_DEPTH + "x" + "}" * MAX_DEPTH)
    assert pickle.loads(pickle.dumps(data)) == data


@pytest.mark.parametrize(
    "text", ["a: b: hunter22", "a: !hunter22", "a: *hunter22", "a: !!int hunter22", "hunter22: 1\n" * 2]
)
def test_errors_never_quote_decrypted_text(load, text):
    with pytest.raises(ParseError) as caught:
        load(encrypt(text.encode(), b"pw"), password=b"pw", duplicate_dict_key="error")
    assert "hunter22" not in caught.value.report()


def test_strings_of_a_vaulted_file_are_masked(load):
    load(encrypt(b"a: {b: [only-in-this-vaulted-file]}", b"pw"), password=b"pw")
    assert "only-in" not in masking.mask("x only-in-this-vaulted-file", sensitive=True)


def test_load_is_cached_and_load_current_is_not(project):
    loader, path = make_loader(), str(project.write("v.yml", "a: 1"))
    assert loader.load(path) == loader.load_current(path)[0] == {"a": 1}
    project.write("v.yml", "a: 2")
    assert (loader.load(path), loader.load_current(path)) == ({"a": 1}, ({"a": 2}, False))
    loader.forget()
    assert loader.load(path) == {"a": 2}


def test_find_prefers_the_role_and_lists_where_it_looked(project):
    loader, role = make_loader(), project.path / "roles/r"
    loader.basedir = str(project.path)
    for name in ("x", "files/x", "roles/r/tasks/x", "roles/r/files/x"):
        best = project.write(name, "")
        assert loader.find([str(role), str(role / "tasks")], "files", "x") == str(best)
    with pytest.raises(MissingFileError, match="roles/r/files/y"):
        loader.find([str(role)], "files", "y")


def test_vars_files_in_a_directory(project):
    for name in ("g/b.yml", "g/a/z", "g/.hidden.yml", "g/c.yml~", "g/notes.txt", "g.yml"):
        project.write(name, "")
    (project.path / "g/loop").symlink_to(project.path / "g")
    directory = str(project.path)
    assert make_loader().vars_files(directory, "g") == [f"{directory}/g/a/z", f"{directory}/g/b.yml"]


scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.dates() | st.text(max_size=8)


@seeded
@given(st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=4), inner), max_leaves=8))
def test_whatever_pyyaml_writes_is_read_back(value):
    assert make_loader().parse(yaml.safe_dump({"v": value})) == {"v": value}


PIECES = [
    "a",
    ": ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "&x ",
    "*x",
    "<<",
    "!!int ",
    "!!set ",
    "!!omap ",
    "? ",
    '"',
    "0x",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_gives_a_value_or_a_placed_error(text):
    try:
        with collected_warnings():
            make_loader().parse(text)
    except CallboardError as error:
        assert error.origin.line


def test_a_configured_extension_needs_no_dot(tmp_path):
    (tmp_path / "all.yml").write_text("x: 1")
    assert vars_files(str(tmp_path / "all"), ["yml"]) == [str(tmp_path / "all.yml")]
