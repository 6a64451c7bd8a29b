"""The `url` lookup."""

from __future__ import annotations

import base64
import http.client
import netrc
import os
import socket
import ssl
import urllib.parse
import urllib.request
from typing import Any

from ...core.errors import LimitError, TemplateError
from ...core.plugin_loader import registry
from ...core.runtime.current import current
from ...core.templating.lookup_context import LookupContext
from ...core.templating.materialise import plain
from ...core.templating.values import TEXT_LIMIT
from ..options.spec import Parameter
from .common import Options, comma_list, flag, lookup_spec, lower_case, text_term

_FOLLOW = ("all", "yes", "true", "safe", "urllib2")
_DO_NOT_FOLLOW = ("none", "no", "false")
# A variable, the environment or `[url_lookup]` may also set these.
_CONFIGURABLE = {
    "ca_path": Parameter(),
    "ciphers": Parameter(comma_list),
    "follow_redirects": Parameter(lower_case, default="all", choices=_FOLLOW + _DO_NOT_FOLLOW),
    "force": flag(False),
    "force_basic_auth": flag(False),
    "http_agent": Parameter(default="ansible-httpget"),
    "timeout": Parameter("float", default=10),
    "unix_socket": Parameter(),
    "unredirected_headers": Parameter(comma_list, default=()),
    "use_gssapi": flag(False),
    "use_netrc": flag(True),
}
_CONFIGURED_AS = {"http_agent": "agent", "unredirected_headers": "unredir_headers"}
_SPEC = lookup_spec(
    headers=Parameter("dict", default={}, no_log=True),
    username=Parameter(),
    password=Parameter(default="", no_log=True),
    split_lines=flag(True),
    use_proxy=flag(True),
    validate_certs=flag(True),
    **_CONFIGURABLE,
)
_CHUNK = 65536


def url(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    given = _configured(context) | _SPEC.given(options)
    options = _SPEC.parse(given)
    if options["use_gssapi"]:
        real = registry.finder("ansible-core")
        ref = real.find("lookup", "ansible.builtin.url")
        if ref is None:
            raise TemplateError("use_gssapi needs ansible-core.", hint=real.advice("lookup", "url"))
        return list(real.load(ref)(plain(terms), plain(given), context))
    texts = []
    for term in map(text_term, terms):
        body = _fetch(term, options)
        pieces = body.splitlines() if options["split_lines"] else [body]
        texts += [piece.decode("utf-8", "surrogateescape") for piece in pieces]
    return texts


def _configured(context: LookupContext) -> Options:
    templar = context.templar
    found = {}
    for name in _CONFIGURABLE:
        alias = _CONFIGURED_AS.get(name, name)
        key = alias if name == "http_agent" else name
        value = templar.variable(f"ansible_lookup_url_{alias}", None)
        if value is None:
            value = templar.settings.option([("url_lookup", key)], [f"ANSIBLE_LOOKUP_URL_{alias.upper()}"])
        if value is not None:
            found[name] = value
    return found


def _fetch(address: str, options: Options) -> bytes:
    parts = urllib.parse.urlsplit(address)
    shown = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()  # without a login
    login = (options["username"], options["password"]) if options["username"] else None
    at_once = options["force_basic_auth"]
    if parts.scheme != "ftp" and parts.username is not None:
        login = login or (parts.username, parts.password or "")
        address = shown
    if login is None and options["use_netrc"]:
        login, at_once = _netrc_login(parts.hostname), True
    opener = _opener(address, options, None if at_once else login)
    try:
        request = _request(address, options, login if at_once else None)
        with opener.open(request, timeout=options["timeout"]) as response:
            body = bytearray()
            while chunk := response.read1(_CHUNK):
                current.cancellation.check()
                body += chunk
                if len(body) > TEXT_LIMIT:
                    raise LimitError(f"{shown} sent more than the limit of {TEXT_LIMIT:,} bytes.")
            if getattr(response, "length", None):
                raise http.client.IncompleteRead(b"", response.length)
            return bytes(body)
    except (OSError, http.client.HTTPException) as error:
        raise TemplateError(f"Could not fetch {shown}: {error}") from error


def _netrc_login(host: str | None) -> tuple[str, str] | None:
    try:
        entry = netrc.netrc(os.environ.get("NETRC")).authenticators(host or "")
    except (OSError, netrc.NetrcParseError):
        return None
    return (entry[0], entry[2]) if entry and entry[0] and entry[2] else None


def _request(address: str, options: Options, login: tuple[str, str] | None) -> urllib.request.Request:
    headers = {"User-Agent": options["http_agent"]}
    if login:
        headers["Authorization"] = "Basic " + base64.b64encode(f"{login[0]}:{login[1]}".encode()).decode()
    if options["force"]:
        headers["Cache-Control"] = "no-cache"
    request = urllib.request.Request(address)
    private = {name.lower() for name in options["unredirected_headers"]}
    for name, value in (headers | options["headers"]).items():
        if name.lower() in private:
            request.add_unredirected_header(name, value)
        else:
            request.add_header(name, value)
    return request


def _opener(address: str, options: Options, login: tuple[str, str] | None) -> urllib.request.OpenerDirector:
    tls = ssl.create_default_context(cafile=options["ca_path"])
    if not options["validate_certs"]:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if options["ciphers"]:
        tls.set_ciphers(":".join(options["ciphers"]))
    handlers: list[urllib.request.BaseHandler] = []
    if path := options["unix_socket"]:
        handlers += _UnixHandler(path), _UnixTLSHandler(path, tls)
    else:
        handlers.append(urllib.request.HTTPSHandler(context=tls))
    if not options["use_proxy"]:
        handlers.append(urllib.request.ProxyHandler({}))
    if options["follow_redirects"] in _DO_NOT_FOLLOW:
        handlers.append(_NoRedirects())
    if login:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, urllib.parse.urlsplit(address).netloc, *login)
        handlers += urllib.request.HTTPBasicAuthHandler(passwords), urllib.request.HTTPDigestAuthHandler(passwords)
    return urllib.request.build_opener(*handlers)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any, **kwargs: Any) -> None:
        return None


def _through_socket(kind: type[http.client.HTTPConnection], path: str) -> Any:
    class Connection(kind):  # type: ignore[valid-type, misc]
        def connect(self) -> None:
            self.sock = socket.socket(socket.AF_UNIX)
            self.sock.settimeout(self.timeout)
            self.sock.connect(path)
            if kind is http.client.HTTPSConnection:
                self.sock = self._context.wrap_socket(self.sock, server_hostname=self.host)

    return Connection


class _UnixHandler(urllib.request.HTTPHandler):
    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def http_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_through_socket(http.client.HTTPConnection, self._path), req)


class _UnixTLSHandler(urllib.request.HTTPSHandler):
    def __init__(self, path: str, tls: ssl.SSLContext) -> None:
        super().__init__(context=tls)
        self._path, self._tls = path, tls

    def https_open(self, req: urllib.request.Request) -> http.client.HTTPResponse:
        return self.do_open(_through_socket(http.client.HTTPSConnection, self._path), req, context=self._tls)
