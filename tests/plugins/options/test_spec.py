import pytest

from callboard.plugins.options.conversions import LENIENT_BOOL
from callboard.plugins.options.requirements import one_of
from callboard.plugins.options.spec import NotNativeError, Parameter, ParameterError, Spec

SPEC = Spec(
    {
        "path": Parameter(aliases=("dest", "name")),
        "text": Parameter(),
        "depth": Parameter("int", default=1),
        "tags": Parameter("list", default=["all"], elements="str"),
        "seuser": Parameter(native=False),
    },
    exclusive=[("path", "text")],
    requirements=[one_of("path", "text")],
)


def test_every_parameter_gets_a_value_under_its_own_name():
    values = SPEC.parse({"dest": 7, "depth": "3", "seuser": None})
    assert values == {"path": "7", "text": None, "depth": 3, "tags": ["all"], "seuser": None}


def test_a_default_is_not_shared_between_calls():
    SPEC.parse({"path": "a"})["tags"].append("more")
    assert SPEC.parse({"path": "a"})["tags"] == ["all"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pth": "a"}, r"Unsupported parameters for \(find\) module: pth\..*Did you mean 'path'"),
        ({"dest": "a", "name": "b"}, "give only one: dest, name"),
        ({"dest": "a", "text": "b"}, r"mutually exclusive: path\|text"),
        ({}, "one of the following is required: path, text"),
        ({"path": "a", "depth": None}, "argument 'depth' is of type NoneType"),
    ],
)
def test_parse_raises_the_first_fault(arguments, message):
    with pytest.raises(ParameterError, match=message):
        SPEC.parse(arguments, "find")


def test_an_option_that_only_the_real_module_has():
    with pytest.raises(NotNativeError, match="'seuser' of find needs ansible-core"):
        SPEC.parse({"path": "a", "seuser": "u"}, "find")


def test_a_lenient_spec():
    switch = Parameter(LENIENT_BOOL, default=True)
    spec = Spec({"a": switch, "b": switch}, ignore_unknown=True, ignore_none=True)
    assert spec.parse({"a": "perhaps", "b": None, "c": 1}) == {"a": False, "b": True}
