import pytest

from callboard.core.errors import CallboardError
from callboard.core.settings import Settings
from callboard.core.transport.play_context import connection_variables, controller_user
from callboard.core.values import masking
from support.target import make_context


def test_variables_beat_keywords_which_beat_flags():
    settings = Settings(remote_user="flag", remote_port=1)
    assert make_context({}, settings=settings).remote_user == "flag"
    assert make_context({}, keywords={"remote_user": "keyword"}, settings=settings).remote_user == "keyword"
    context = make_context({"ansible_user": "variable", "ansible_port": "22"}, keywords={"remote_user": "keyword"})
    assert (context.remote_user, context.port) == ("variable", 22)


def test_a_plugins_own_key_beats_the_general_one_but_not_a_flag():
    sources = {"become": True, "environment": {"ANSIBLE_SUDO_USER": "own"}, "become_user": "general"}
    assert make_context({}, settings=Settings(**sources)).become_user == "own"
    flagged = Settings(**sources, from_flags=frozenset({"become_user"}))
    assert make_context({}, settings=flagged).become_user == "general"


@pytest.mark.parametrize("name", ["ansible_host", "ansible_ssh_host"])
def test_fallbacks_do_not_hide_either_spelling(name):
    variables = {name: "10.0.0.1"}
    visible = connection_variables(Settings(), "web", {}, variables) | variables
    assert visible["ansible_host"] == visible["ansible_ssh_host"] == make_context(visible).address == "10.0.0.1"


def test_becoming_oneself_is_skipped():
    variables = {"ansible_become": "yes", "ansible_user": "root"}
    assert not make_context(variables).escalates
    assert make_context(variables, settings=Settings(become_allow_same_user=True)).escalates
    assert make_context({"ansible_become": "yes"}).escalates
    local = {"ansible_become": True, "ansible_connection": "local", "ansible_become_user": controller_user()}
    assert not make_context(local).escalates


def test_passwords_are_masked_and_not_shown():
    context = make_context({"ansible_become": True, "ansible_password": "first-Zq81", "ansible_sudo_pass": 81726354})
    assert context.secrets == {"password": "first-Zq81", "become_pass": "81726354"}
    assert "Zq81" not in repr(context) + repr(context.options) + masking.mask("first-Zq81", sensitive=True)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"ansible_connection": "winrm"}, "Windows hosts are not supported"),
        ({"ansible_shell_type": "powershell"}, "Windows hosts are not supported"),
        ({"ansible_become": True, "ansible_become_method": "runas"}, "Windows hosts are not supported"),
        ({"ansible_connection": "pigeon"}, "connection plugin 'pigeon' was not found"),
        ({"ansible_become": True, "ansible_become_method": "sudoo"}, "no become method named 'sudoo'.*'sudo'"),
        ({"ansible_port": "twenty"}, "ansible_port must be a whole number"),
        ({"ansible_become": "perhaps"}, "ansible_become must be true or false"),
        ({"ansible_host": "a\0b"}, "ansible_host must be plain text"),
    ],
)
def test_errors_name_the_cause(variables, message):
    with pytest.raises(CallboardError, match=message):
        make_context(variables)
