"""Cuts an image into requests, copying what it shares with the images already on the board."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from hil.link import frame, packing
from hil.link.board import Board
from hil.link.session import Greeting

_COPY = 0x80
_LONGEST_PIECE = 128
_SHORTEST_COPY = 5
_ADDRESSABLE = 0x10000

_WORD = 4
_LOAD_SIZES = struct.calcsize("<III")
_KEEP = struct.Struct("<HH")
_MOST_KEPT = 32768
# Keeping more would save a few bytes on the line, but would slow every search for a match.
_USUALLY_KEPT = 16384
# A match may lie this much further back than the kept bytes are long.
_EXTRA_REACH = 4096


@dataclass(frozen=True)
class Bodies:
    """What the requests of one upload carry."""

    load: bytes = b""
    """Follows the sizes in the load request."""
    data: list[bytes] = field(default_factory=list)
    start: bytes = b""
    """The body of the first request for a record."""


def _longest_copy(image: bytes, position: int, previous: bytes) -> tuple[int, int]:
    """Where in `previous` the longest run from `at` lies, and its length; (0, 0) if too short."""
    best, length, most = (0, 0), _SHORTEST_COPY, min(_LONGEST_PIECE, len(image) - position)
    while (
        length <= most
        and (offset := previous.find(image[position : position + length], best[0])) >= 0
    ):
        if previous.startswith(image[position : position + most], offset):
            return offset, most
        while previous.startswith(
            image[position + length : position + length + 1], offset + length
        ):
            length += 1
        best, length = (offset, length), length + 1
    return best


def _plain_pieces(image: bytes, previous: bytes) -> Iterator[tuple[bytes, list[bytes]]]:
    """Runs of bytes to send as they are, each with the encoded copy that follows it."""
    start = position = 0
    while previous and position < len(image):
        offset, length = _longest_copy(image, position, previous)
        if length:
            yield (
                image[start:position],
                [bytes([_COPY | length - 1]) + offset.to_bytes(2, "little")],
            )
            start = position + length
        position += length or 1
    yield image[start:], []


def _plain_literal(run: bytes, room: int) -> tuple[bytes, int]:
    """A piece of at most `room` bytes for the start of `run`, and how much of it that holds."""
    count = min(len(run), room - 1, _LONGEST_PIECE)
    return bytes([count - 1]) + run[:count], count


def _packed_literal(run: bytes, room: int) -> tuple[bytes, int]:
    count = min(len(run), room - 1 if room <= packing.LONG_COUNT else room - 2)
    return packing.head(packing.Kind.LITERAL, count) + run[:count], count


def _cut(
    parts: Iterable[tuple[bytes, list[bytes]]],
    literal_piece: Callable[[bytes, int], tuple[bytes, int]],
    room: int,
    body: bytes = b"",
) -> Iterator[bytes]:
    """Bodies of at most `room` bytes, of which the first continues `body`. No piece is split."""
    for literal, pieces in parts:
        sent = 0
        while sent < len(literal):
            if room - len(body) < 2:
                yield body
                body = b""
            piece, count = literal_piece(literal[sent : sent + room], room - len(body))
            body += piece
            sent += count
        for piece in pieces:
            if len(body) + len(piece) > room:
                yield body
                body = b""
            body += piece
    if body:
        yield body


def data_bodies(image: bytes, previous: bytes, room: int) -> Iterator[bytes]:
    """Plain pieces, which the firmware of every release takes, in bodies of up to `room` bytes."""
    return _cut(_plain_pieces(image, previous[:_ADDRESSABLE]), _plain_literal, room)


def _plain_bodies(board: Board, image: bytes, greeting: Greeting, room: int) -> Bodies:
    previous = board.last_image[: greeting.previous_size]
    is_there = len(previous) == greeting.previous_size
    is_there &= zlib.crc32(previous) == greeting.previous_crc
    if not is_there or len(image) + len(previous) > greeting.free_bytes:
        previous = b""
    board.last_image = image
    return Bodies(data=list(data_bodies(image, previous, room)))


def _if_held(words: bytes, reported_sum: int) -> bytes:
    """`words` if the board's sum shows that it still holds them, or else nothing."""
    total = len(words) + sum(struct.unpack(f"<{len(words) // _WORD}I", words))
    return words if total & 0xFFFFFFFF == reported_sum else b""


def _packed_bodies(board: Board, image: bytes, greeting: Greeting, room: int) -> Bodies:
    top = greeting.free_bytes // 64 * 60
    size = min(len(board.last_image), _MOST_KEPT) // _WORD * _WORD
    previous = _if_held(board.last_image[:size], greeting.previous_sum)
    known = _if_held(board.kept, greeting.kept_sum) + previous
    # A program on a small board would overwrite more than this, and then none of it is of use.
    # Being under half of `top`, it also keeps the older bytes clear of the previous image.
    kept_size = min(len(known), top // 3 // _WORD * _WORD, _USUALLY_KEPT)
    if len(previous) > top * 2 // 3:
        # The new image will grow over its source. Keeping nothing gives it the longest lead.
        kept_size = 0
    if kept_size == 0:
        top = greeting.free_bytes // _WORD * _WORD
    sources = known[len(known) - max(kept_size, len(previous)) :]
    board.last_image, board.kept = image, known[len(known) - kept_size :]

    # Up to this distance, the new image has not yet grown over the source.
    reach = min(top, len(sources) + _EXTRA_REACH)
    parts = packing.pack(image, sources, len(previous), reach)
    opening = bytes(_LOAD_SIZES) + _KEEP.pack(len(previous), kept_size)
    load, *data = _cut(parts, _packed_literal, room, opening)
    return Bodies(load[_LOAD_SIZES:], data[:-1], data[-1] if data else b"")


def bodies_for(board: Board, image: bytes, greeting: Greeting) -> Bodies:
    """The request bodies that upload `image` to a board that has just sent `greeting`."""
    if len(image) > greeting.free_bytes:
        return Bodies()  # The board will refuse it, and keep what it has.
    room = greeting.window - frame.OVERHEAD
    if greeting.revision >= 2 and room >= _LOAD_SIZES + _KEEP.size:
        return _packed_bodies(board, image, greeting, room)
    return _plain_bodies(board, image, greeting, room)
