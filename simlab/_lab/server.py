"""Serving the workbench to this machine only, and only to whoever has the token."""

import hmac
import json
import os
import secrets
import signal
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from simlab import _limits as limits
from simlab._errors import StudyError
from simlab._lab.workbench import Workbench

HOST = "127.0.0.1"
PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_MESSAGE_BYTES = 2 * limits.SHEET_BYTES.most  # a sheet travels as base 64
_HEADERS = {
    # The editor writes a style sheet of its own into the page.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def serve(workbench: Workbench, port: int, ready: Callable[[str], None]) -> None:
    """Run until Ctrl-C or SIGTERM. `ready` is given the address, with its token. Port 0 is any free one."""
    try:
        server = Server(workbench, port)
    except OSError as error:
        reason = os.strerror(error.errno).lower() if error.errno else error
        raise StudyError(
            f"cannot listen on port {port}: {reason}; give another --port, or leave it out to take a free one"
        ) from None
    stops = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    earlier = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        with server, suppress(KeyboardInterrupt):
            ready(server.address)
            server.serve_forever()
    finally:
        workbench.close()
        for stop, handler in earlier.items():
            signal.signal(stop, handler)


class Server(ThreadingHTTPServer):
    request_queue_size = 64
    allow_reuse_address = os.name != "nt"  # where it would let two servers share a port
    server_bind = TCPServer.server_bind  # the usual one looks the host's name up, which can be slow offline

    def __init__(self, workbench: Workbench, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.workbench, self.token, self.port = workbench, secrets.token_hex(24), self.server_address[1]
        self.address = f"http://{HOST}:{self.port}/?token={self.token}"
        files = (path for path in PAGE.rglob("*") if path.suffix in _TYPES)
        self.files = {f"/{path.relative_to(PAGE).as_posix()}": path for path in files} | {
            "/": PAGE / "index.html"
        }


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # a tab may close at any time
            super().handle()

    def do_GET(self) -> None:
        if self._admits():
            if path := self.server.files.get(urlsplit(self.path).path):
                self._reply(HTTPStatus.OK, path.read_bytes(), _TYPES[path.suffix])
            else:
                self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if not self._admits():
            return
        length = self.headers.get("Content-Length", "")
        # Another site's form cannot send this type, and its script would have to ask first.
        if urlsplit(self.path).path != "/api" or self.headers.get_content_type() != "application/json":
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
        elif not length.isdecimal() or int(length) > _MESSAGE_BYTES:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "This is too large for the workbench.")
        else:
            try:
                message = dict(json.loads(self.rfile.read(int(length))))
            except (ValueError, TypeError, RecursionError):
                self._refuse(HTTPStatus.BAD_REQUEST, "This is no message of the workbench's.")
            else:
                reply = json.dumps(self.server.workbench.answer(message))
                self._reply(HTTPStatus.OK, reply.encode(), "application/json")

    def log_message(self, format: str, *args: Any) -> None:
        """Addresses hold the token, so none is logged."""

    @property
    def _cookie(self) -> str:
        return f"simlab-{self.server.port}="

    def _admits(self) -> bool:

        host = self.headers.get("Host", "")
        cookies = (each.strip() for each in self.headers.get("Cookie", "").split(";"))
        tokens = [each.removeprefix(self._cookie) for each in cookies if each.startswith(self._cookie)]
        tokens += parse_qs(urlsplit(self.path).query).get("token", [])
        is_known = any(hmac.compare_digest(token.encode(), self.server.token.encode()) for token in tokens)
        if (
            is_known
            and host.partition(":")[0] in (HOST, "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        ):
            return True
        self._refuse(
            HTTPStatus.FORBIDDEN, "Open the whole address that `simlab lab` printed, with its token."
        )
        return False

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._reply(status, f"{reason}\n".encode(), "text/plain")

    def _reply(self, status: HTTPStatus, content: bytes, kind: str) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        if status == HTTPStatus.OK:
            own["Set-Cookie"] = f"{self._cookie}{self.server.token}; HttpOnly; SameSite=Strict; Path=/"
        else:
            own["Connection"] = "close"  # the request may have a body that was not read
        for name, value in (_HEADERS | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
