import os
import pickle
import re
from pathlib import Path

import pytest

from callboard.core.errors import OptionsError
from callboard.core.settings import Settings
from callboard.core.settings.keys import FIELDS
from callboard.core.settings.load import load_settings
from callboard.core.settings.unhonoured import honoured_keys, irrelevant_keys


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("ANSIBLE_") or name == "NO_COLOR"]:
        monkeypatch.delenv(name)
    for name in ("home", "here"):
        (tmp_path / name).mkdir(0o755)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


def configured(text, **flags):
    with open("ansible.cfg", "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())
    return load_settings(flags)


def test_every_key_fills_a_field():
    assert set(FIELDS) <= set(Settings.__struct_fields__)


def test_a_flag_beats_a_variable_which_beats_the_file(monkeypatch):
    assert configured("[defaults]\nforks = 7").forks == 7
    monkeypatch.setenv("ANSIBLE_FORKS", "8")
    assert load_settings().forks == 8
    assert load_settings({"forks": 9}).forks == 9


def test_some_flags_add_to_the_configuration(directory):
    settings = configured(
        "[defaults]\nverbosity=1\nlibrary=lib\nvault_password_file=pw\nvault_identity_list=a@x\n[tags]\nrun=one",
        verbosity=2,
        tags=["two"],
        module_path=["/first"],
        vault_password_files=["/flag"],
        vault_ids=["b@y"],
    )
    assert (settings.verbosity, settings.tags, settings.vault_ids) == (3, ("one", "two"), ("a@x", "b@y"))
    assert settings.plugin_paths["module"] == ("/first", f"{directory}/lib")
    assert settings.vault_password_files == ("/flag", f"{directory}/pw")


def test_the_order_of_discovery(directory, monkeypatch):
    (directory.parent / "home/.ansible.cfg").write_text("[defaults]\nforks=1")
    assert load_settings().forks == 1
    assert configured("[defaults]\nforks=2").forks == 2
    (directory / "sub").mkdir()
    (directory / "sub/ansible.cfg").write_text("[defaults]\nforks=3")
    monkeypatch.setenv("ANSIBLE_CONFIG", "sub")
    assert load_settings().forks == 3
    monkeypatch.setenv("ANSIBLE_CONFIG", "absent.cfg")
    assert load_settings().forks == 2
    assert "absent.cfg" in load_settings().warnings[0]


def test_a_world_writable_directory_is_trusted_only_when_named(directory, monkeypatch):
    directory.chmod(0o777)
    settings = configured("[defaults]\nforks=2")
    assert settings.forks == 5
    assert "world writable" in settings.warnings[0]
    monkeypatch.setenv("ANSIBLE_CONFIG", "ansible.cfg")
    assert (load_settings().forks, load_settings().warnings) == (2, ())


def test_paths_are_relative_to_their_source(directory, monkeypatch):
    (directory / "sub").mkdir()
    (directory / "sub/my.cfg").write_text("[defaults]\ninventory = a, ../b, ~/c\nroles_path = r:{{CWD}}/s\nhome = h")
    monkeypatch.setenv("ANSIBLE_CONFIG", "sub/my.cfg")
    monkeypatch.setenv("ANSIBLE_LOG_PATH", "log")
    settings = load_settings()
    assert settings.inventory == (f"{directory}/sub/a", f"{directory}/b", f"{directory.parent}/home/c")
    assert settings.roles_path == (f"{directory}/sub/r", f"{directory}/s")
    assert settings.collections_paths[0] == f"{directory}/sub/h/collections"
    assert settings.log_path == f"{directory}/log"


def test_comments_quotes_and_percent_signs():
    settings = configured('[defaults]\nremote_user = "bob" ; who\nansible_managed = 50% # done %(x)s\nForks: 7')
    assert (settings.remote_user, settings.ansible_managed, settings.forks) == ("bob", "50% # done %(x)s", 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(encoding, newline):
    settings = configured(newline.join(["[defaults] ", "", "remote_user\t=\tzoë  ", "forks=3"]).encode(encoding))
    assert (settings.remote_user, settings.forks, settings.warnings) == ("zoë", 3, ())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("forks=3", "ansible.cfg:1"),
        ("[defaults]\nforks=1\nforks=2", "ansible.cfg:3"),
        ("[defaults]\n[defaults]", "appears twice"),
        ("[defaults]\nnonsense", "ansible.cfg:2"),
        ("[defaults]\nforks=3 # few", "Only ';' starts a comment"),
        ("[defaults]\nforks=3\n  timeout=4", "indented line"),
        ("[defaults]\nforks=nan", "a whole number"),
        ("[defaults]\ngathering=often", "one of implicit, explicit, smart"),
    ],
)
def test_a_bad_file_names_the_cause(text, said):
    with pytest.raises(OptionsError) as caught:
        configured(text)
    assert said in caught.value.report()


def test_a_value_that_ansible_silently_takes_for_false_is_pointed_out():
    settings = configured("[defaults]\nhost_key_checking = True # always")
    assert settings.host_key_checking is False
    assert "counts as false" in settings.warnings[0]


def test_what_is_not_honoured_gets_one_warning_each(directory, monkeypatch):
    monkeypatch.setenv("ANSIBLE_KEEP_REMOTE_FILES", "1")
    monkeypatch.setenv("ANSIBLE_MY_OWN", "1")
    text = "[defaults]\nnocows=1\nfork=3\nbecome=1\ncallbacks_enabled=timer\nstdout_callback=dense\n[galaxy]\nserver=x"
    warnings = configured(text + "\n[ssh_connection]\npipelining=1", playbooks=["site.yml"]).warnings
    expected = ["Did you mean 'forks'", "in [privilege_escalation]", "KEEP_REMOTE"]
    assert len(warnings) == len(expected)
    assert all(part in warning for part, warning in zip(expected, warnings, strict=True))


def test_the_yaml_callback_is_a_result_format():
    settings = configured("[defaults]\nstdout_callback = community.general.yaml")
    assert (settings.result_format, settings.warnings) == ("yaml", ())


def test_a_plugins_option_survives_the_trip_to_a_worker(monkeypatch):
    key = [("ssh_connection", "ssh_args")], ["ANSIBLE_SSH_ARGS"]
    assert pickle.loads(pickle.dumps(configured("[ssh_connection]\nssh_args = '-C'"))).option(*key) == "-C"
    monkeypatch.setenv("ANSIBLE_SSH_ARGS", "")
    assert load_settings().option(*key) == ""


def test_the_repr_shows_no_secret():
    assert "hunter2" not in repr(load_settings({"extra_vars": ["ansible_password=hunter2"]}))


def test_a_comment_that_becomes_part_of_a_value_is_pointed_out():
    settings = configured("[defaults]\nremote_user = bob # admin")
    assert settings.remote_user == "bob # admin"
    assert "Only ';' starts a comment" in settings.warnings[0]


def test_the_docs_name_every_key_that_is_accepted():
    documented = set(re.findall(r"\w+", (Path(__file__).parents[3] / "docs/command-line.md").read_text()))
    assert {key for _, key in (*honoured_keys(), *irrelevant_keys())} <= documented


def test_an_old_key_gets_its_new_name_and_no_lookalike(directory):
    renamed, unknown = configured("[defaults]\ncallback_whitelist=timer\ncallback_blacklist=timer").warnings
    assert "[defaults] callbacks_enabled" in renamed
    assert "Did you mean" not in renamed + unknown
