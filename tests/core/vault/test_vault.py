import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callboard.core.errors import CallboardError, UnansweredError, VaultError
from callboard.core.runtime.current import current
from callboard.core.settings import Settings
from callboard.core.vault import Vault, VaultLockedError, VaultValue, encrypt, opens, prompted_ids, read_password_file
from support.inputs import SAVED_FORMS, collected_warnings, seeded

# Written by ansible-core 2.19 with the salt "salty".
FROM_ANSIBLE = b"""\
$ANSIBLE_VAULT;1.2;AES256;prod
373336313663373437390a6562393762623939633430646239303666616532633861636431646334
62363664656465363665393966343334663134633537363337393230613038353736660a33386131
62386538633035396165656231336132353234353339393561646535
"""
PASSWORD = b"correct horse"


def configured(**options):
    vault = Vault(Settings(**options))
    vault.read_password_files()
    return vault


def test_the_format_is_ansibles():
    assert encrypt(b"made by ansible", PASSWORD, "prod", salt=b"salty") == FROM_ANSIBLE
    assert encrypt(b"", PASSWORD).startswith(b"$ANSIBLE_VAULT;1.1;AES256\n")
    assert opens(FROM_ANSIBLE, PASSWORD)
    assert not opens(FROM_ANSIBLE, b"wrong")


def test_any_known_password_is_tried_unless_ids_must_match():
    lenient, strict = Vault(Settings()), Vault(Settings(vault_id_match=True))
    lenient.secrets = strict.secrets = [("prod", b"wrong"), ("dev", PASSWORD)]
    assert lenient.decrypt(FROM_ANSIBLE) == b"made by ansible"
    with pytest.raises(VaultError, match="Decryption failed"):
        strict.decrypt(FROM_ANSIBLE)


def test_a_password_is_asked_for_once_and_only_when_waiting_is_allowed():
    asked = []
    vault = Vault(Settings(), lambda vault_id, envelope: asked.append(vault_id) or PASSWORD)
    with current.without_waiting(), pytest.raises(VaultLockedError):
        vault.decrypt(FROM_ANSIBLE)
    assert vault.decrypt(FROM_ANSIBLE) == b"made by ansible"
    assert vault.decrypt(encrypt(b"more", PASSWORD)) == b"more"
    assert asked == ["prod"]


def test_a_declined_question_keeps_its_advice():
    def decline(vault_id, envelope):
        raise UnansweredError("Nobody to ask.")

    with pytest.raises(UnansweredError, match=r"no vault secrets found.*Nobody to ask"):
        Vault(Settings(), decline).decrypt(FROM_ANSIBLE)


def test_a_value_never_holds_its_plain_text():
    vault, value = Vault(Settings()), VaultValue(FROM_ANSIBLE)
    vault.secrets.append(("default", PASSWORD))
    assert vault.reveal(value) == "made by ansible"
    assert b"made by" not in pickle.dumps(value) + repr(value).encode()
    assert pickle.loads(pickle.dumps(value)) == value


def test_every_source_of_passwords(project):
    client = project.write("keys-client.sh", '#!/bin/sh\necho "$1 $2"\n', 0o700)
    script = project.write("keys.sh", '#!/bin/sh\necho " $# arguments"\n', 0o700)
    plain = project.write("plain", "  from a file \n\n")
    vaulted = project.write("vaulted", encrypt(b"inner\n", b"from a file"))
    ids = (f"a@{client}", f"b@{script}", "c@prompt", str(plain))
    assert configured(vault_ids=ids, vault_password_files=(str(vaulted),), ask_vault_pass=True).secrets == [
        ("a", b"--vault-id a"),
        ("b", b" 0 arguments"),
        ("default", b"from a file"),
        ("default", b"inner"),
    ]
    assert prompted_ids(Settings(vault_ids=ids, ask_vault_pass=True)) == ["c", "default"]


@pytest.mark.parametrize(
    ("name", "content", "mode", "cause"),
    [
        ("empty", "\n", 0o600, "is empty"),
        ("not-a-script", "hunter22\n", 0o700, "executable bit"),
        ("failing", "#!/bin/sh\necho hunter22; exit 3\n", 0o700, r"non-zero \(3\)"),
        ("x-client", "#!/bin/sh\nexit 2\n", 0o700, "did not find a secret"),
    ],
)
def test_a_bad_source_is_fatal_only_if_it_is_the_only_one(project, name, content, mode, cause):
    bad, good = str(project.write(name, content, mode)), str(project.write("good", "pw"))
    with collected_warnings() as warnings:
        with pytest.raises(CallboardError, match=cause):
            configured(vault_password_files=(bad,))
        assert configured(vault_password_files=(bad, good)).secrets == [("default", b"pw")]
        assert configured(vault_password_files=(bad,), ask_vault_pass=True).secrets == []
    assert len(warnings) == 2
    assert "hunter22" not in str(warnings)


@pytest.mark.parametrize("save", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_password_files_as_people_save_them(project, save):
    path = project.write("password", save("pässword\n"))
    assert read_password_file(str(path)) == "pässword".encode()
    as_ansible_reads_it = path.read_bytes().strip()
    assert configured(vault_password_files=(str(path),)).decrypt(encrypt(b"x", as_ansible_reads_it)) == b"x"


@seeded
@given(st.integers(0, len(FROM_ANSIBLE)), st.integers(0, 40), st.binary(max_size=3) | st.sampled_from([b"30", b"0a"]))
def test_a_damaged_envelope_gives_the_text_or_a_vault_error(start, length, filler):
    vault = Vault(Settings())
    vault.secrets.append(("default", PASSWORD))
    try:
        plain = vault.decrypt(FROM_ANSIBLE[:start] + filler + FROM_ANSIBLE[start + length :])
    except VaultError:
        return
    assert plain == b"made by ansible"


@pytest.mark.parametrize("size", [0, 1, 15, 16, 17, 5000])
def test_round_trip_at_the_edges_of_a_block(size):
    vault = Vault(Settings(), lambda vault_id, envelope: PASSWORD)
    assert vault.decrypt(encrypt(b"\x01" * size, PASSWORD)) == b"\x01" * size
