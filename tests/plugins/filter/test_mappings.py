import pytest

from callboard.core.errors import TemplateError
from support.templating import make_templar, value_of


@pytest.mark.parametrize("call", ["rekey_on_member('name')", "items2dict('name', 'password')"])
def test_an_item_that_lacks_a_key_is_named_by_its_index(call):
    templar = make_templar("users: [{name: ann, password: one}, {password: hunter2}]")
    with pytest.raises(TemplateError, match="'name' was not found in the dict at index 1") as raised:
        value_of(f"users | {call}", templar)
    assert "hunter2" not in raised.value.message
