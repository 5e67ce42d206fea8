"""The fleet's web page. It only reads."""

import base64
import hmac
import ipaddress
import json
import socket
import sqlite3
import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from appdist.admin.fields import from_json
from appdist.admin.registry import Registry, open_registry
from farm.plot import Plot
from farm.rendering import render
from hil.errors import InputError, ReportedError

_UNITS_ON_A_PAGE = 50
_POINTS = 100
_MOST_FIELDS = 8
_SHORTEST_PASSWORD = 12
_SECONDS_AFTER_A_CRASH = 600
_SECONDS_OF_A_SPENT_QUOTA = 0.99 * 86400


def moment(seconds: int | None) -> str:
    return "never" if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def last_failure(unit: sqlite3.Row) -> str:
    when = f" at {moment(unit['failure_time'])}" if unit["failure_time"] else ""
    return f"{unit['failure']}{when}" if unit["failure"] else ""


def condition_of(unit: sqlite3.Row) -> str:
    now = time.time()
    is_crashing = unit["crashes_in_a_row"] and now - unit["failure_time"] <= _SECONDS_AFTER_A_CRASH
    conditions = [
        (unit["is_revoked"], "revoked"),
        (unit["is_unsure"], "unknown since a restore"),
        (is_crashing, f"crashing ({unit['crashes_in_a_row']} in a row)"),
        (unit["has_failed"], "could not run its assignment"),
        (unit["quota_until"] / 1e6 - now > _SECONDS_OF_A_SPENT_QUOTA, "slowed by its quota"),
        (not unit["assigned"], "unassigned"),
        (unit["assigned"] != unit["running"], str(unit["refusal"] or "to be updated")),
        (unit["on_trial"], "on trial"),
        (unit["instead_of"], f"fell back from {unit['instead_of']}"),
    ]
    return next((text for holds, text in conditions if holds), "up to date")


def _readings(registry: Registry, unit: sqlite3.Row) -> tuple[list[Plot], dict[str, str]]:
    """A plot of each integer, and the latest of each text."""
    labels = json.loads(unit["labels"] or "{}")
    series, texts = defaultdict(list), {}
    sql = (
        "SELECT received, format, fields FROM measurements WHERE unit = ? ORDER BY id DESC LIMIT ?"
    )
    for received, format_number, fields in reversed(registry.rows(sql, unit["id"], _POINTS)):
        for key, value in from_json(fields).items():
            name = f"{labels.get(str(key), f'field {key}')} (format {format_number})"
            if isinstance(value, int):
                series[name].append((received, value))
            else:
                texts[name] = value[:80].decode(errors="backslashreplace")
    plots = [Plot(name, values) for name, values in series.items()]
    return plots[:_MOST_FIELDS], dict(list(texts.items())[:_MOST_FIELDS])


def page_of(folder: Path, after: str = "") -> str:
    with open_registry(folder) as registry:
        units = registry.units(after, _UNITS_ON_A_PAGE + 1)
        shown = units[:_UNITS_ON_A_PAGE]
        return render(
            "units.html",
            units=[(it, condition_of(it), *_readings(registry, it)) for it in shown],
            versions=registry.rows("SELECT interpreter, count(*) FROM units GROUP BY 1 ORDER BY 1"),
            next_page=shown[-1]["serial"] if len(units) > len(shown) else "",
            moment=moment,
            last_failure=last_failure,
        )


@dataclass(frozen=True)
class Door:
    address: str = "127.0.0.1"
    port: int = 0
    password_file: Path | None = None
    certificate: Path | None = None

    def password(self) -> bytes:
        try:
            is_local = ipaddress.ip_address(self.address).is_loopback
            password = (
                self.password_file.read_text("utf-8-sig").strip() if self.password_file else ""
            )
        except (OSError, ValueError) as error:
            raise InputError(str(error)) from error
        if not is_local and not (self.password_file and self.certificate):
            raise InputError("beyond loopback, the page needs --password-file and --certificate")
        if self.password_file and len(password) < _SHORTEST_PASSWORD:
            raise InputError(
                f"{self.password_file}: a password has {_SHORTEST_PASSWORD} characters or more"
            )
        return password.encode()


def _handler(folder: Path, password: bytes) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def is_allowed(self) -> bool:
            """Without a password, a page of another site must not get in under its own name."""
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
def serving_page(folder: Path, door: Door) -> Iterator[str]:
    """Gives its URL."""
    is_v6 = ":" in door.address

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if is_v6 else socket.AF_INET

        def handle_error(self, *_: object, **__: object) -> None:
            """A browser that hangs up is no news."""

    with Server((door.address, door.port), _handler(folder, door.password())) as server:
        if door.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            try:
                context.load_cert_chain(door.certificate)
            except OSError as error:
                raise InputError(
                    f"{door.certificate} must hold a certificate and its key: {error}"
                ) from error
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        host = f"[{door.address}]" if is_v6 else door.address
        try:
            yield f"{'https' if door.certificate else 'http'}://{host}:{server.server_port}/"
        finally:
            server.shutdown()
