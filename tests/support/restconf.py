"""A RESTCONF server on 127.0.0.1 with one resource, behind basic authentication."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSWORD = "api-pw"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self._is_authorised():
            self._answer(200, self.server.resource)

    def do_PUT(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self._is_authorised():
            self.server.resource = body
            self._answer(200, {})

    def log_message(self, *_):
        pass

    def _is_authorised(self):
        password = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        password = password.partition(":")[2]
        self.server.passwords.append(password)
        if password != PASSWORD:
            self._answer(401, {})
        return password == PASSWORD

    def _answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@contextmanager
def restconf_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.passwords, server.resource = [], {"name": "old"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
