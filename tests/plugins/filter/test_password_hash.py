import bcrypt
import pytest

from callboard.core.errors import TemplateError
from support.templating import value_of


@pytest.mark.parametrize("name", ["bcrypt", "blowfish"])
def test_a_bcrypt_hash_opens_with_its_password_alone(name):
    hashed = value_of(f"'sésame' | password_hash('{name}', rounds=4)").encode()
    assert hashed.startswith(b"$2b$04$")
    assert bcrypt.checkpw("sésame".encode(), hashed)
    assert not bcrypt.checkpw(b"sesame", hashed)


def test_bcrypt_needs_no_options():
    assert value_of("'sesame' | password_hash('bcrypt')").startswith("$2b$12$")


@pytest.mark.filterwarnings("error")
def test_any_22_characters_are_a_bcrypt_salt():
    hashed = value_of("'sesame' | password_hash('bcrypt', 'z' * 22, rounds=4)")
    assert hashed.startswith("$2b$04$" + "z" * 21)
    assert bcrypt.checkpw(b"sesame", hashed.encode())


def test_a_password_too_long_for_bcrypt_is_not_shown():
    with pytest.raises(TemplateError, match="not hash the secret with bcrypt") as raised:
        value_of("('sesame' * 20) | password_hash('bcrypt', rounds=4)")
    assert "sesame" not in raised.value.message
