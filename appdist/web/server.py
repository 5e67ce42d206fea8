"""Serves the fleet's page over HTTP. It only reads."""

import base64
import hmac
import ipaddress
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from appdist.web.page import page_of
from support.errors import InputError, ReportedError, ToolError

_MIN_PASSWORD_LENGTH = 12


@dataclass(frozen=True)
class WebSettings:
    address: str = "127.0.0.1"
    port: int = 0
    password: str | None = field(default=None, repr=False)
    certificate: Path | None = None

    def __post_init__(self) -> None:
        try:
            is_local = ipaddress.ip_address(self.address).is_loopback
        except ValueError as error:
            raise InputError(str(error)) from error
        if not is_local and (self.password is None or self.certificate is None):
            raise InputError("beyond loopback, the page needs --password-file and --certificate")
        if self.password is not None and len(self.password) < _MIN_PASSWORD_LENGTH:
            raise InputError(
                f"the page's password must have {_MIN_PASSWORD_LENGTH} characters or more"
            )


def _handler(folder: Path, password: bytes) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def is_allowed(self) -> bool:
            """Checks the password or, if there is none, that the Host header names loopback.

            The Host check keeps other web sites from reading the page by DNS rebinding.
            """
            try:
                if password:
                    given = base64.b64decode(
                        self.headers.get("Authorization", "").removeprefix("Basic ")
                    )
                    return hmac.compare_digest(given.partition(b":")[2], password)
                host = urlsplit("//" + self.headers.get("Host", "")).hostname or ""
                return host == "localhost" or ipaddress.ip_address(host).is_loopback
            except ValueError:
                return False

        def answer(self) -> tuple[HTTPStatus, str]:
            path, _, query = self.path.partition("?")
            if not self.is_allowed():
                return HTTPStatus.UNAUTHORIZED if password else HTTPStatus.FORBIDDEN, "Not allowed"
            if path != "/":
                return HTTPStatus.NOT_FOUND, "Not found"
            try:
                return HTTPStatus.OK, page_of(folder, parse_qs(query).get("after", [""])[0])
            except ReportedError:
                return HTTPStatus.SERVICE_UNAVAILABLE, "The database cannot be read"

        def do_GET(self) -> None:
            status, text = self.answer()
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            if status is HTTPStatus.UNAUTHORIZED:
                self.send_header("WWW-Authenticate", 'Basic realm="Hedgehog"')
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *_: object, **__: object) -> None:
            pass

    return Handler


@contextmanager
def serving_page(folder: Path, settings: WebSettings) -> Iterator[str]:
    """Serves the page in a background thread, and yields its URL."""
    is_v6 = ":" in settings.address

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if is_v6 else socket.AF_INET

        def handle_error(self, *_: object, **__: object) -> None:
            """Logs nothing, because browsers routinely drop their connections."""

    handler = _handler(folder, (settings.password or "").encode())
    try:
        server = Server((settings.address, settings.port), handler)
    except OSError as error:
        place = f"{settings.address} port {settings.port}"
        raise ToolError(f"cannot serve the page on {place}: {error.strerror}") from error
    with server:
        if settings.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            try:
                context.load_cert_chain(settings.certificate)
            except OSError as error:
                raise InputError(
                    f"{settings.certificate} must hold a certificate and its key: {error}"
                ) from error
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"[{settings.address}]" if is_v6 else settings.address
        try:
            yield f"{'https' if settings.certificate else 'http'}://{host}:{server.server_port}/"
        finally:
            server.shutdown()
