import base64
import os
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from callboard.core.errors import CancelledError, LimitError, TemplateError
from callboard.core.plugin_loader import registry
from callboard.core.runtime import subprocesses
from callboard.core.runtime.cancellation import Cancellation
from callboard.core.runtime.current import current
from callboard.core.values import masking
from callboard.core.vault import encrypt
from callboard.plugins.lookup import config
from support.cli import wait_until
from support.inputs import collected_warnings
from support.templating import PASSWORD, make_templar, value_of


def test_hosts_that_ask_together_get_one_private_password(tmp_path):
    templar = make_templar(folder=tmp_path)
    with ThreadPoolExecutor(8) as pool:
        passwords = set(pool.map(lambda _: value_of("lookup('password', 'a/b/db')", templar), range(32)))
    stored = tmp_path / "a/b/db"
    assert passwords == {stored.read_text().rstrip()}
    assert (stored.stat().st_mode & 0o777, stored.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert os.listdir(stored.parent) == ["db"]


def test_a_hashed_password_keeps_its_salt(tmp_path):
    templar = make_templar(folder=tmp_path)
    plain = value_of("lookup('password', 'db')", templar)
    hashed = value_of("lookup('password', 'db encrypt=md5_crypt')", templar)
    assert (tmp_path / "db").read_text() == f"{plain} salt={hashed.split('$')[2]}\n"
    assert value_of("lookup('password', 'db', encrypt='md5_crypt')", templar) == hashed


@pytest.mark.parametrize(
    ("call", "ignored"),
    [
        ("lookup('password', '/dev/null length=5', encrypt='md5_crypt')", "keywords encrypt"),
        ("lookup('ini', 'k interpolation=false')", "'interpolation'"),
    ],
)
def test_an_option_that_ansible_ignores_is_warned_of(tmp_path, call, ignored):
    (tmp_path / "ansible.ini").write_text("[global]\nk=v\n")
    with collected_warnings() as warnings:
        value_of(call, make_templar(folder=tmp_path))
    assert [ignored in warning for warning in warnings] == [True]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("q('subelements', [{'keys': []}, {'password': 'hunter2'}], 'keys')", "'keys' key in iterated item 2"),
        ("q('csvfile', 'hunter2')", "Line 2 of 'ansible.csv' has too few columns"),
        ("q('first_found', 'a', 'b', paths='d')", "d/a, d/b"),
        ("q('sequence', 'end=3 strid=2')", "'strid' is not a valid option"),
        ("q('sequence', 'end=x')", "'end'"),
    ],
)
def test_a_fault_is_named_and_can_be_ignored(tmp_path, call, cause):
    (tmp_path / "ansible.csv").write_text("k\tv\nhunter2\n")
    templar = make_templar(folder=tmp_path)
    with pytest.raises(TemplateError, match=cause) as caught:
        value_of(call, templar)
    assert "hunter2" not in caught.value.message
    assert value_of(call.removesuffix(")") + ", errors='ignore')", templar) == []


def test_a_vaulted_file_is_decrypted_and_masked(tmp_path):
    (tmp_path / "key").write_bytes(encrypt(b"battery staple\n", PASSWORD))
    assert value_of("lookup('file', 'key')", make_templar(folder=tmp_path)) == "battery staple"
    assert masking.mask("a battery staple", sensitive=True) == "a ********"


def test_cancelling_ends_a_command_and_its_children(tmp_path, monkeypatch):
    monkeypatch.setattr(current, "cancellation", cancellation := Cancellation())

    def cancel_once_started():
        wait_until((tmp_path / "started").exists)
        cancellation.cancel("timed out")

    threading.Thread(target=cancel_once_started).start()
    with pytest.raises(CancelledError):  # the child holds the pipe, so this returns only if it is killed too
        value_of("lookup('pipe', 'sleep 600 & touch started; wait')", make_templar(folder=tmp_path))


def test_a_command_that_never_stops_printing_meets_the_limit(monkeypatch):
    monkeypatch.setattr(subprocesses, "OUTPUT_LIMIT", 1000)
    with pytest.raises(LimitError, match="limit"):
        value_of("lookup('pipe', 'yes', errors='ignore')")


def test_a_failed_command_shows_what_it_said():
    with pytest.raises(TemplateError, match=r"returned 3\W+42"):
        value_of("lookup('pipe', 'echo $((6 * 7)) >&2; exit 3')")


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        status, headers, body = {
            "/lines": (200, {}, "one\ntwo\n"),
            "/moved": (302, {"Location": "/header"}, ""),
            "/header": (200, {}, self.headers.get("X-Token", "none")),
            "/private": (200, {}, login) if login else (401, {"WWW-Authenticate": 'Basic realm="x"'}, ""),
            "/cut": (200, {"Content-Length": "100"}, "short"),
        }.get(self.path, (404, {}, ""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(server):
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return server.server_address

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def fetch(serve):
    _, port = serve(HTTPServer(("127.0.0.1", 0), Pages))
    return lambda path, options="", login="": value_of(
        f"query('url', 'http://{login}127.0.0.1:{port}{path}', use_proxy=false, use_netrc=false, {options})"
    )


@pytest.mark.parametrize(
    ("path", "options", "expected"),
    [
        ("/lines", "", ["one", "two"]),
        ("/lines", "split_lines=false", ["one\ntwo\n"]),
        ("/moved", "headers={'X-Token': 't'}", ["t"]),
        ("/moved", "headers={'X-Token': 't'}, unredirected_headers=['x-token']", ["none"]),
        ("/private", "username='ann', password='pw'", ["ann:pw"]),
        ("/private", "username='ann', password='pw', force_basic_auth=true", ["ann:pw"]),
    ],
)
def test_url(fetch, path, options, expected):
    assert fetch(path, options) == expected


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [("/nothing", "", "404"), ("/moved", "follow_redirects='none'", "302"), ("/cut", "", "IncompleteRead")],
)
def test_url_failures_name_the_cause_but_not_the_login(fetch, path, options, cause):
    with pytest.raises(TemplateError, match=cause) as caught:
        fetch(path, options, "ann:hunter2@")
    assert "hunter2" not in str(caught.value)


def test_url_through_a_unix_socket(serve, tmp_path):
    path = serve(socketserver.UnixStreamServer(str(tmp_path / "s"), Pages))
    assert value_of(f"lookup('url', 'http://localhost/lines', unix_socket='{path}', use_proxy=false)") == "one,two"


def test_config_without_ansible_core_answers_for_this_run(monkeypatch):
    templar = make_templar(forks=9, roles_path=("/roles",))
    monkeypatch.setattr(registry.finder("ansible-core"), "find", lambda kind, name: None)
    assert value_of("q('config', 'DEFAULT_FORKS', 'DEFAULT_ROLES_PATH')", templar) == [9, ["/roles"]]
    assert value_of("q('config', 'COLOR_OK', on_missing='skip')", templar) == []
    with pytest.raises(TemplateError, match="COLOR_OK"):
        value_of("q('config', 'COLOR_OK')", templar)
    assert all(hasattr(templar.settings, field) for field in config._FIELDS.values())
