"""The host's end of the link: one request at a time, repeated until its reply arrives."""

import secrets
import struct
import threading
import time
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import BinaryIO

import serial

from hil.link import frame
from hil.link.board import ConsoleError, LinkError, RigError
from hil.link.frame import Message


class Request(IntEnum):
    HELLO = 0x01
    LOAD = 0x02
    DATA = 0x03
    NEXT = 0x04
    COUNT_FLAT = 0x05


class Record(IntEnum):
    GREETING = 0x81
    ACCEPTED = 0x82
    REFUSAL = 0x83
    OUTPUT = 0x84
    ERROR = 0x85
    HEARTBEAT = 0x86
    END = 0x87
    CRASH = 0x88
    STRANGER = 0x89
    IGNORED = 0x8A
    PROFILE = 0x8B


READ_SECONDS = 0.01
# The pause after reading part of a frame. Waking for each byte would take much of an emulated
# board's time.
_SECONDS_FOR_THE_REST = 0.0003
WRITE_SECONDS = 5

ANY_RECORD = range(0x80, 0x100)

REFUSALS = {
    1: "truncated",
    2: "corrupt",
    3: "wrong-version",
    4: "wrong-configuration",
    5: "malformed",
    6: "too-large",
    7: "not-an-image",
}


class RebootError(Exception):
    """The board no longer knows this session."""


@dataclass(frozen=True)
class LinkTimeouts:
    """Timeouts in seconds of the host's clock. They only tell a dead line from a slow one."""

    first_resend: float = 0.05
    longest_resend: float = 0.4
    silence: float = 15.0
    stop: threading.Event = field(default_factory=threading.Event)
    """Setting it ends all waiting."""


@dataclass(frozen=True)
class Greeting:
    version: tuple[int, ...]
    seed: int
    free_bytes: int
    window: int
    previous_size: int
    previous_crc: int
    """The size and CRC of the start of the last image, which the board still holds."""
    build_id: bytes
    revision: int = 1
    previous_sum: int = 0
    kept_sum: int = 0
    """From revision 2 on, these two checksums show which bytes the board still holds."""


def fields(layout: str, record: Message) -> tuple[int, ...]:
    """The leading fields of a record. A later revision of the link may add more after them."""
    if len(record.body) < struct.calcsize("<" + layout):
        raise LinkError(f"the board sent record {record.type:#x} with too few bytes")
    return struct.unpack_from("<" + layout, record.body)


@contextmanager
def _using_console() -> Iterator[None]:
    try:
        yield
    except (serial.SerialException, OSError) as error:
        raise ConsoleError(f"the console failed: {error}") from error


class Session:
    """The requests and replies of one attempt.

    Its nonce is new, so old output from the board is never taken for a reply.
    """

    def __init__(self, port: serial.Serial, timeouts: LinkTimeouts, log: BinaryIO | None) -> None:
        self._port = port
        self._timeouts = timeouts
        self._log = log
        self._nonce = secrets.randbits(32)
        self._sequence = 0
        self._decoder = frame.Decoder()

    def greet(self) -> Greeting:
        record = self.ask(Request.HELLO, b"", {Record.GREETING})
        layout = "B3HIIHHIB"
        revision, *version, seed, free_bytes, window, size, crc, id_size = fields(layout, record)
        if window < frame.OVERHEAD + 12:
            raise LinkError(f"the board's window of {window} bytes cannot hold a request")
        build_id = record.body[struct.calcsize("<" + layout) :][:id_size]
        window = min(window, frame.MAX_FRAME)
        sums = fields(f"{layout}{id_size}xII", record)[-2:] if revision >= 2 else ()
        return Greeting(
            tuple(version), seed, free_bytes, window, size, crc, build_id, revision, *sums
        )

    def ask(self, request: Request, body: bytes, replies: Container[int]) -> Message:
        """Returns the reply to this request, and ignores everything else on the line."""
        reply = self._send(request, body, replies)
        if reply.type == Record.STRANGER:
            raise RebootError
        if reply.type == Record.IGNORED:
            raise LinkError(f"the board ignored a {request.name.lower()} request")
        return reply

    def send_burst(self, bodies: Sequence[bytes]) -> None:
        """Sends data requests without waiting.

        Only the last is resent, so the line must be lossless.
        """
        frames = []
        for body in bodies[:-1]:
            frames.append(frame.encode(Message(Request.DATA, self._nonce, self._sequence, body)))
            self._sequence = (self._sequence + 1) % 0x10000
        with _using_console():
            self._port.write(b"".join(frames))
        self.ask(Request.DATA, bodies[-1], {Record.ACCEPTED})

    def is_remembered(self, port: serial.Serial, timeouts: LinkTimeouts) -> bool:
        """Whether the board still knows this session.

        If not, it has restarted since the greeting. `port` may have been reopened since then.
        """
        self._port, self._timeouts = port, timeouts
        return self._send(Request.NEXT, b"", ()).type != Record.STRANGER

    def _send(self, request: Request, body: bytes, replies: Container[int]) -> Message:
        with _using_console():
            reply = self._exchange(Message(request, self._nonce, self._sequence, body), replies)
        self._sequence = (self._sequence + 1) % 0x10000
        return reply

    def _exchange(self, message: Message, replies: Container[int]) -> Message:
        timeouts = self._timeouts
        start = time.monotonic()
        # A running program does not listen, and answers within a heartbeat.
        interval = timeouts.first_resend * (4 if message.type == Request.NEXT else 1)
        heard_bytes = heard_frames = False
        while time.monotonic() - start < timeouts.silence:
            if timeouts.stop.is_set():
                raise RigError("the run was stopped")
            self._port.write(frame.encode(message))
            resend_at = time.monotonic() + interval
            interval = min(interval * 2, timeouts.longest_resend)
            while time.monotonic() < resend_at:
                data = self._read()
                heard_bytes |= bool(data)
                for reply in self._decoder.feed(data):
                    heard_frames = True
                    if (reply.nonce, reply.sequence) == (message.nonce, message.sequence) and (
                        reply.type in replies or reply.type in (Record.STRANGER, Record.IGNORED)
                    ):
                        return reply
                if data and data[-1]:
                    time.sleep(_SECONDS_FOR_THE_REST)
        heard = "bytes but no frames" if heard_bytes else "no bytes"
        if heard_frames:
            heard = "frames but no reply"
        raise LinkError(f"{heard} from the board for {timeouts.silence:g} s")

    def _read(self) -> bytes:
        data: bytes = self._port.read(self._port.in_waiting or 1)
        if self._log is not None:
            self._log.write(data)
        return data


def open_console(url: str, baud: int) -> serial.Serial:
    """Opens a port with the timeouts that a `Session` relies on."""
    try:
        return serial.serial_for_url(
            url, baudrate=baud, timeout=READ_SECONDS, write_timeout=WRITE_SECONDS
        )
    except serial.SerialException as error:
        raise ConsoleError(f"cannot open the console: {error}") from error
