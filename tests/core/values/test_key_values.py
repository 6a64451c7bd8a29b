import pytest
from hypothesis import given
from hypothesis import strategies as st

from callboard.core.errors import OptionsError, ParseError
from callboard.core.source import Origin, SourceStr, trusted
from callboard.core.values.convert import to_bool
from callboard.core.values.key_values import parse_key_values
from callboard.core.values.merge import combine
from callboard.core.values.names import is_variable_name
from callboard.core.variables.extra_vars import load_extra_vars
from support.inputs import collected_warnings, make_loader, seeded


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=1 b='x y' c=\"it's\"", {"a": "1", "b": "x y", "c": "it's"}),
        ("a={{ x | f('b c') }} b={% if x %}y{% endif %}", {"a": "{{ x | f('b c') }}", "b": "{% if x %}y{% endif %}"}),
        ("a=b=c d=", {"a": "b=c", "d": ""}),
        (r'a="x\ny" b=\x41', {"a": "x\ny", "b": "A"}),
        ("a=1 \\\n b=2\nc=3\n", {"a": "1", "b": "2", "c": "3"}),
        (r"free a\=b =c", {"_raw_params": "free a=b =c"}),
    ],
)
def test_key_values(text, expected):
    assert parse_key_values(text) == expected


def test_a_command_keeps_its_spacing_and_foreign_keys():
    script = "if x; then\n  A=1  echo '\\n'\nfi\n"
    assert parse_key_values(f"chdir=/tmp {script}", free_form=True) == {"chdir": "/tmp", "_raw_params": script}


def test_trust_is_kept_and_never_gained():
    origin = Origin("f.yml", 3, 5)
    assert {value.origin for value in parse_key_values(trusted("a='1' b", origin)).values()} == {origin}
    assert {type(value) for value in parse_key_values("a='1' b").values()} == {str}


@pytest.mark.parametrize("text", ["a='x", "a={{ x", "echo {# x"])
def test_unbalanced(text):
    with pytest.raises(ParseError, match="in the arguments is never closed"):
        parse_key_values(text)


PIECES = ["a", "=", " ", "\n", '"', "'", "\\", "{{", "}}", "{%", "\\x", "\\N{é}", "\\U99999999", "creates", "\t"]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join), st.booleans())
def test_any_text_gives_text_values_or_a_parse_error(text, free_form):
    try:
        parsed = parse_key_values(trusted(text), free_form=free_form)
    except ParseError:
        return
    assert all(type(value) is SourceStr for value in parsed.values())


@seeded
@given(st.dictionaries(st.text("abc_", min_size=1), st.text("ab= '\n#é")))
def test_quoted_values_come_back(values):
    assert parse_key_values(" ".join(f'{key}="{value}"' for key, value in values.items())) == values


def extra_vars(*options, **settings):
    loader = make_loader(extra_vars=options, **settings)
    loader.basedir = "/nonexistent"
    return load_extra_vars(loader.settings, loader)


def test_extra_vars(project, monkeypatch):
    project.write("v.yml", "m: {a: 1}\nn: 0")
    monkeypatch.chdir(project.path)
    options = ("@v.yml", '{"m": {"b": 2}}', "", "n=1 s='x y'")
    assert extra_vars(*options) == {"m": {"b": 2}, "n": "1", "s": "x y"}
    assert extra_vars(*options, hash_behaviour="merge")["m"] == {"a": 1, "b": 2}


def test_a_reserved_name_is_warned_of():
    with collected_warnings() as warnings:
        extra_vars("lookup=1 fine=2")
    assert warnings == ["Found variable using reserved name 'lookup'.\nOrigin: --extra-vars"]


@pytest.mark.parametrize(("option", "cause"), [("./v.yml", "write '@./v.yml'"), ("[hunter22]", "dictionary")])
def test_bad_extra_vars(option, cause):
    with pytest.raises(OptionsError, match=cause) as caught:
        extra_vars(option)
    assert "hunter22" not in caught.value.report()


def test_combine_keeps_the_order_and_the_winners_origin():
    low, high = {trusted("a", Origin("low")): {"x": 1}, "b": 1}, {trusted("a", Origin("high")): {"y": 2}}
    combined = combine(low, high, recursive=True)
    assert list(combined.items()) == [("a", {"x": 1, "y": 2}), ("b", 1)]
    assert next(iter(combined)).origin == Origin("high")
    assert low["a"] == {"x": 1}


def test_names_and_booleans():
    assert [name for name in ("a", "_1", "class", "1a", "a-b", "é", "true", "", 1) if is_variable_name(name)] == [
        "a",
        "_1",
        "class",
    ]
    assert [to_bool(value) for value in (" Yes", "t", 1.0, True, "OFF", 0)] == [True] * 4 + [False] * 2
    for value in ("", "2", None, []):
        with pytest.raises(ValueError, match="not a valid boolean"):
            to_bool(value)
