"""Frames on the wire, as docs/link.md specifies them."""

import struct
import zlib
from dataclasses import dataclass

_HEAD = struct.Struct("<BIH")
_CRC_SIZE = 4
OVERHEAD = _HEAD.size + _CRC_SIZE + 3
MAX_FRAME = 256


@dataclass(frozen=True)
class Message:
    type: int
    nonce: int
    sequence: int
    body: bytes = b""


def encode(message: Message) -> bytes:
    raw = _HEAD.pack(message.type, message.nonce, message.sequence) + message.body
    raw += zlib.crc32(raw).to_bytes(_CRC_SIZE, "little")
    return b"\0" + b"".join(bytes([len(run) + 1]) + run for run in raw.split(b"\0")) + b"\0"


def decode(stuffed: bytes) -> Message | None:
    """The message in the bytes between two zeros, or None if they are damaged or noise."""
    runs, offset = [], 0
    while offset < len(stuffed):
        runs.append(stuffed[offset + 1 : offset + stuffed[offset]])
        offset += stuffed[offset]
    raw = b"\0".join(runs)
    content, crc = raw[:-_CRC_SIZE], int.from_bytes(raw[-_CRC_SIZE:], "little")
    if offset != len(stuffed) or len(content) < _HEAD.size or zlib.crc32(content) != crc:
        return None
    kind, nonce, sequence = _HEAD.unpack_from(content)
    return Message(kind, nonce, sequence, content[_HEAD.size :])


class Decoder:
    """Finds the intact frames in a stream of bytes."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message]:
        *pieces, rest = (self._unfinished + data).split(b"\0")
        self._unfinished = rest[-MAX_FRAME:]
        return [message for piece in pieces if piece and (message := decode(piece))]
