"""Forwards measurements to an MQTT broker, at least once each and in order.

The database keeps the id of the last one that the broker has acknowledged. Each new connection
starts after that, so neither an outage nor a restart loses any.
"""

import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import unquote, urlsplit

from paho.mqtt import client as mqtt
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCodes

from appdist.admin.measurements import POLL_SECONDS, next_batch
from appdist.admin.registry import Registry
from support.errors import InputError
from support.terminal import say

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_FIRST_FAILURE_CODE = 0x80
_REPLY_TIMEOUT_SECONDS = 30
_MAX_BACKOFF_SECONDS = 30


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    topic: str
    tls: ssl.SSLContext | None
    user: str | None
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        """The database stores forwarding progress under this name, so it must stay the same."""
        return f"{self.host} port {self.port}, topic {self.topic}"


def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(f"{ca_file} must hold certificates as PEM: {error}") from error


def broker_at(url: str, password: str | None, ca_file: Path | None) -> Broker:
    usage = "the broker must be mqtts://[USER@]HOST[:PORT][/TOPIC], or mqtt:// with no encryption"
    try:
        parts = urlsplit(url)
        port = parts.port or _PORTS[parts.scheme]
        host = (parts.hostname or "").encode("idna").decode()
    except (KeyError, ValueError) as error:
        raise InputError(usage) from error
    topic = unquote(parts.path).strip("/") or "hedgehog"
    if not host or parts.scheme not in _PORTS or parts.query:
        raise InputError(usage)
    if "#" in url or set(topic) & set("#+") or not topic.isprintable():
        raise InputError("a topic to publish on cannot hold # or +, or a control character")
    if parts.password is not None:
        raise InputError("other users can see a command line, so give --password-file")
    if password is not None and not parts.username:
        raise InputError("a password needs a user, as in mqtts://USER@HOST")
    if ca_file and parts.scheme != "mqtts":
        raise InputError("--ca-file is for mqtts://")
    tls = _tls_context(ca_file) if parts.scheme == "mqtts" else None
    return Broker(host, port, topic, tls, parts.username and unquote(parts.username), password)


class _Connection(mqtt.Client):  # type: ignore[misc]
    """An MQTT client that raises OSError if the broker is unreachable or refuses anything."""

    def __init__(self, broker: Broker) -> None:
        super().__init__(protocol=mqtt.MQTTv5)
        self.on_connect = self._check_connack
        if broker.user:
            self.username_pw_set(broker.user, broker.password)
        if broker.tls:
            self.tls_set_context(broker.tls)
        self.connect(broker.host, broker.port)
        self.run_until(self.is_connected)

    def _check_connack(
        self, _: object, __: object, ___: object, reason: object, *____: object
    ) -> None:
        if reason != 0:
            raise ConnectionError(f"the broker refused the connection: {reason}")

    def _handle_pubackcomp(self, command: str) -> Any:  # noqa: ANN401
        """Raises if the broker refused a message, for example because of its access list.

        Paho 1 would treat the refusal as an acknowledgement.
        """
        code = self._in_packet["packet"][2:3]
        if code and code[0] >= _FIRST_FAILURE_CODE:
            reason = ReasonCodes(PacketTypes.PUBACK, identifier=code[0])
            raise ConnectionError(f"the broker refused a measurement: {reason}")
        return super()._handle_pubackcomp(command)

    def run_once(self) -> None:
        if status := self.loop(POLL_SECONDS):
            raise ConnectionError(mqtt.error_string(status))

    def run_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _REPLY_TIMEOUT_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"no answer in {_REPLY_TIMEOUT_SECONDS} s")
            self.run_once()


def _forward_batch(registry: Registry, broker: Broker, connection: _Connection) -> None:
    sql = "SELECT coalesce(max(measurement), 0) FROM forwarded WHERE destination = ?"
    batch = next_batch(registry, after=registry.rows(sql, str(broker))[0][0])
    if not batch:
        connection.run_once()
        return
    receipts = [
        connection.publish(f"{broker.topic}/{item.row['serial']}", item.as_json(), qos=1)
        for item in batch
    ]
    for receipt in receipts:
        if receipt.rc:
            raise ConnectionError(mqtt.error_string(receipt.rc))
        connection.run_until(receipt.is_published)
    registry.rows("INSERT OR REPLACE INTO forwarded VALUES (?, ?)", str(broker), batch[-1].id)


def forward(registry: Registry, broker: Broker) -> NoReturn:
    pause = 1
    while True:
        try:
            connection = _Connection(broker)
            say(f"forwarding to {broker}")
            while True:
                _forward_batch(registry, broker, connection)
                pause = 1
        except OSError as error:
            say(f"cannot forward to {broker}: {error}; trying again in {pause} s")
        time.sleep(pause)
        pause = min(2 * pause, _MAX_BACKOFF_SECONDS)
