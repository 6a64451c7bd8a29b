import pytest

from callboard.core.errors import CallboardError
from callboard.plugins.options.argument_spec import read_argument_spec


def check(spec, arguments):
    return read_argument_spec(spec).check(arguments)


@pytest.mark.parametrize(
    ("kind", "good", "converted", "bad"),
    [
        ("bool", "yes", True, "maybe"),
        ("int", "3.0", 3, 1.5),
        ("float", "1.5", 1.5, [1]),
        ("list", "a,b", ["a", "b"], {}),
        ("dict", "a=1, b='x y'", {"a": "1", "b": "x y"}, "a"),
        ("dict", "{'a': 1}", {"a": 1}, "{1}"),
        ("json", [1], "[1]", 3),
        ("bytes", "1.5KB", 1536, "1Kb"),
        ("bits", "1Mb", 1 << 20, "1MB"),
    ],
)
def test_types(kind, good, converted, bad):
    assert check({"x": {"type": kind}}, {"x": good}).values == {"x": converted}
    (error,) = check({"x": {"type": kind}}, {"x": bad}).errors
    assert f"unable to convert to {kind}" in error


def test_every_fault_is_listed():
    spec = {
        "needed": {"required": True},
        "colour": {"choices": ["red"], "aliases": ["color"]},
        "ports": {"type": "list", "elements": "int"},
        "db": {"type": "dict", "apply_defaults": True, "options": {"name": {"required": True}}},
    }
    assert check(spec, {"color": "blue", "ports": [1, "x"], "extra": 1}).errors == [
        "missing required arguments: needed",
        "Elements value for option 'ports' is of type str and we were unable to convert to int: "
        "\"'x'\" cannot be converted to an int",
        "value of colour must be one of: red, got: blue",
        "missing required arguments: name found in db",
        "extra. Supported parameters include: colour, db, needed, ports (color).",
    ]


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ({"mutually_exclusive": [["a", "b"]]}, "a", "ab"),
        ({"required_together": [["a", "b"]]}, "ab", "a"),
        ({"required_one_of": [["a", "b"]]}, "b", "c"),
        ({"required_if": [["a", "on", ["b", "c"]]]}, "abc", "ab"),
        ({"required_if": [["a", "on", ["b", "c"], True]]}, "ab", "a"),
        ({"required_by": {"a": "b"}}, "ab", "ac"),
    ],
)
def test_rules_between_nested_options(rule, good, bad):
    spec = {"x": {"type": "list", "elements": "dict", "options": {name: {} for name in "abc"}, **rule}}
    assert check(spec, {"x": [dict.fromkeys(good, "on")]}).errors == []
    (error,) = check(spec, {"x": [dict.fromkeys(bad, "on")]}).errors
    assert error.endswith("found in x")


def test_a_choice_that_yaml_made_a_boolean():
    assert check({"x": {"choices": ["yes", "no"]}}, {"x": True}).errors == []


def test_a_no_log_value_stays_out_of_messages():
    errors = check({"x": {"type": "int", "choices": [1], "no_log": True}}, {"x": "hunter22"}).errors
    assert len(errors) == 2
    assert "hunter22" not in str(errors)


def test_a_malformed_spec():
    with pytest.raises(CallboardError, match="spec of 'x'"):
        check({"x": None}, {})
