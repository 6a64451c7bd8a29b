"""The `url` lookup."""

from __future__ import annotations

import base64
import http.client
import netrc
import os
import socket
import ssl
import urllib.error
import urllib.parse
import urllib.request
from typing import Any

from ...core.errors import LimitError, TemplateError
from ...core.plugin_loader import registry
from ...core.runtime.current import current
from ...core.templating.lookup_context import LookupContext
from ...core.templating.materialise import plain
from ...core.templating.values import TEXT_LIMIT
from .common import Options, flag, text_term

# Options that a variable, the environment or `[url_lookup]` may also set, and their names there.
_CONFIGURABLE = {
    **{name: name for name in ("ca_path", "ciphers", "follow_redirects", "force", "force_basic_auth", "timeout")},
    **{name: name for name in ("unix_socket", "use_gssapi", "use_netrc")},
    "http_agent": "agent",
    "unredirected_headers": "unredir_headers",
}
_REDIRECTS = {
    "all": True,
    "yes": True,
    "true": True,
    "safe": True,
    "urllib2": True,
    "none": False,
    "no": False,
    "false": False,
}
_CHUNK = 65536


def url(terms: list[Any], options: Options, context: LookupContext) -> list[Any]:
    options = _configured(context) | {name: value for name, value in options.items() if value is not None}
    if flag(options, "use_gssapi", False):
        real = registry.finder("ansible-core")
        if (ref := real.find("lookup", "ansible.builtin.url")) is None:
            raise TemplateError("use_gssapi needs ansible-core.", hint=real.advice("lookup", "url"))
        return list(real.load(ref)(plain(terms), plain(options), context))
    texts = []
    for term in map(text_term, terms):
        body = _fetch(term, options)
        pieces = body.splitlines() if flag(options, "split_lines", True) else [body]
        texts += [piece.decode("utf-8", "surrogateescape") for piece in pieces]
    return texts


def _configured(context: LookupContext) -> Options:
    templar, found = context.templar, {}
    for name, alias in _CONFIGURABLE.items():
        key = alias if name == "http_agent" else name
        value = templar.variable(f"ansible_lookup_url_{alias}", None)
        if value is None:
            value = templar.settings.option([("url_lookup", key)], [f"ANSIBLE_LOOKUP_URL_{alias.upper()}"])
        if value is not None:
            found[name] = value
    return found


def _words(value: Any) -> list[str]:
    return [word.strip() for word in value.split(",")] if isinstance(value, str) else list(value or ())


def _fetch(address: str, options: Options) -> bytes:
    parts = urllib.parse.urlsplit(address)
    login = (options["username"], options.get("password", "")) if options.get("username") else None
    at_once = flag(options, "force_basic_auth", False)
    if parts.scheme != "ftp" and parts.username is not None:
        login = login or (parts.username, parts.password or "")
        address = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    if login is None and flag(options, "use_netrc", True):
        login, at_once = _netrc_login(parts.hostname), True
    opener = _opener(address, options, None if at_once else login)
    shown = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    try:
        request = _request(address, options, login if at_once else None)
        with opener.open(request, timeout=float(options.get("timeout", 10))) as response:
            body = bytearray()
            while chunk := response.read1(_CHUNK):
                current.cancellation.check()
                body += chunk
                if len(body) > TEXT_LIMIT:
                    raise LimitError(f"{shown} sent more than the limit of {TEXT_LIMIT:,} bytes.")
            if getattr(response, "length", None):
                raise http.client.IncompleteRead(b"", response.length)
            return bytes(body)
    except urllib.error.HTTPError as error:
        raise TemplateError(f"Received HTTP error for {shown}: {error}") from error
    except (OSError, http.client.HTTPException) as error:
        raise TemplateError(f"Failed lookup url for {shown}: {error}") from error


def _netrc_login(host: str | None) -> tuple[str, str] | None:
    try:
        entry = netrc.netrc(os.environ.get("NETRC")).authenticators(host or "")
    except (OSError, netrc.NetrcParseError):
        return None
    return (entry[0], entry[2]) if entry and entry[0] and entry[2] else None


def _request(address: str, options: Options, login: tuple[str, str] | None) -> urllib.request.Request:
    headers = {"User-Agent": options.get("http_agent", "ansible-httpget")}
    if login:
        headers["Authorization"] = "Basic " + base64.b64encode(f"{login[0]}:{login[1]}".encode()).decode()
    if flag(options, "force", False):
        headers["Cache-Control"] = "no-cache"
    request = urllib.request.Request(address)
    private = {name.lower() for name in _words(options.get("unredirected_headers"))}
    for name, value in (headers | options.get("headers", {})).items():
        (request.add_unredirected_header if name.lower() in private else request.add_header)(name, value)
    return request


def _opener(address: str, options: Options, login: tuple[str, str] | None) -> urllib.request.OpenerDirector:
    tls = ssl.create_default_context(cafile=options.get("ca_path"))
    if not flag(options, "validate_certs", True):
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    if options.get("ciphers"):
        tls.set_ciphers(":".join(_words(options["ciphers"])))
    handlers: list[urllib.request.BaseHandler] = []
    if path := options.get("unix_socket"):
        handlers += _UnixHandler(path), _UnixTLSHandler(path, tls)
    else:
        handlers.append(urllib.request.HTTPSHandler(context=tls))
    if not flag(options, "use_proxy", True):
        handlers.append(urllib.request.ProxyHandler({}))
    if (follow := _REDIRECTS.get(str(options.get("follow_redirects", "all")).lower())) is None:
        raise TemplateError("The option 'follow_redirects' must be all, none, safe or urllib2.")
    if not follow:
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
