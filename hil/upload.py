"""Cuts an image into data requests, copying what it shares with the one already on the board."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from hil import frame
from hil.board import Board
from hil.link import Greeting

_COPY = 0x80
_LONGEST_PIECE = 128
_SHORTEST_COPY = 5
_ADDRESSABLE = 0x10000


@dataclass(frozen=True)
class Bodies:
    """What the requests of one upload carry."""

    load: bytes = b""
    """Follows the sizes in the load request."""
    data: list[bytes] = field(default_factory=list)
    start: bytes = b""
    """The body of the first request for a record."""


def _longest_copy(image: bytes, at: int, previous: bytes) -> tuple[int, int]:
    """Where in `previous` the longest run from `at` lies, and its length; (0, 0) if too short."""
    best, length, most = (0, 0), _SHORTEST_COPY, min(_LONGEST_PIECE, len(image) - at)
    while length <= most and (offset := previous.find(image[at : at + length], best[0])) >= 0:
        if previous.startswith(image[at : at + most], offset):
            return offset, most
        while previous.startswith(image[at + length : at + length + 1], offset + length):
            length += 1
        best, length = (offset, length), length + 1
    return best


def _pieces(image: bytes, previous: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Runs of bytes to send as they are, each with the encoded copy that follows it."""
    start = at = 0
    while previous and at < len(image):
        offset, length = _longest_copy(image, at, previous)
        if length:
            yield image[start:at], bytes([_COPY | length - 1]) + offset.to_bytes(2, "little")
            start = at + length
        at += length or 1
    yield image[start:], b""


def data_bodies(image: bytes, previous: bytes, room: int) -> Iterator[bytes]:
    """Bodies of at most `room` bytes. No piece straddles two of them."""
    body = b""
    for literal, copy in _pieces(image, previous[:_ADDRESSABLE]):
        sent = 0
        while sent < len(literal):
            if room - len(body) < 2:
                yield body
                body = b""
            run = literal[sent : sent + min(room - len(body) - 1, _LONGEST_PIECE)]
            body += bytes([len(run) - 1]) + run
            sent += len(run)
        if len(body) + len(copy) > room:
            yield body
            body = b""
        body += copy
    if body:
        yield body


def bodies_for(board: Board, image: bytes, greeting: Greeting) -> Bodies:
    """The data requests that give `image` to a board that has just greeted."""
    previous = board.last_image[: greeting.previous_size]
    board.last_image = image
    is_there = len(previous) == greeting.previous_size
    is_there &= zlib.crc32(previous) == greeting.previous_crc
    if not is_there or len(image) + len(previous) > greeting.free_bytes:
        previous = b""
    return Bodies(data=list(data_bodies(image, previous, greeting.window - frame.OVERHEAD)))
