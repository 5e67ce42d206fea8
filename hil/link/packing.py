"""Encodes an image as the packed pieces of docs/link.md.

Two cases hold the same library code at different offsets, with other numbers for its constants
and functions. So the pieces follow one source at a steady distance, and change an operand here and
there. A new source is looked for only where that stops working.
"""

from collections.abc import Iterator
from enum import IntEnum


class Kind(IntEnum):
    LITERAL = 0x00
    COPY = 0x20
    COPY_AND_SET_BYTE = 0x40
    COPY_AND_SET_TWO_BYTES = 0x60
    COPY_AND_ADD = 0x80
    SEEK_AND_COPY = 0xA0
    SEEK = 0xC0
    SHORT_COPY = 0xE0


LONG_COUNT = 31
"""A count of 31 means that one more byte follows, which is added to the count."""
MOST_COUNT = LONG_COUNT + 255

_SHORTEST_COPY = 3
_LONGEST_SHORT_COPY = 6
_SHORT_COPY_REACH = 1 << 11
_SEEK_REACH = 1 << 13

# The image's length and CRC are never copied. Whatever the board holds, it can then only
# accept the image that was meant.
_ALWAYS_LITERAL = 12

# These trade a few bytes on the line for time on the host.
_RUN_WORTH_FOLLOWING = 8
_MATCH_GOOD_ENOUGH = 32
_MISSES_PER_LONGER_STEP = 32

_CHANGED_BYTES = {
    Kind.COPY: 0,
    Kind.COPY_AND_SET_BYTE: 1,
    Kind.COPY_AND_SET_TWO_BYTES: 2,
    Kind.COPY_AND_ADD: 2,
}


def head(kind: Kind, count: int) -> bytes:
    if count < LONG_COUNT:
        return bytes((kind | count,))
    return bytes((kind | LONG_COUNT, count - LONG_COUNT))


class _Packer:
    """`_text` is the kept bytes and then the image, as the board's distances count them."""

    def __init__(self, image: bytes, kept: bytes, distance: int, reach: int) -> None:
        self._text = kept + image
        self._start = len(kept)
        self._distance = distance
        self._difference = 0
        self._reach = reach

    def _run(self, position: int, distance: int) -> int:
        """How many bytes from `at` on equal those `distance` before them."""
        text, end, step = self._text, position, 32
        while wanted := text[end : end + step]:
            source = text[end - distance : end - distance + len(wanted)]
            if wanted != source:
                bits = int.from_bytes(wanted, "little") ^ int.from_bytes(source, "little")
                return end - position + ((bits & -bits).bit_length() - 1) // 8
            end += len(wanted)
            step = 256
        return end - position

    def _find(self, position: int, least: int) -> tuple[int, int]:
        """The distance and length of the longest match at `at`; zeros if none has `least` bytes."""
        text, best, before = self._text, (0, 0), position
        while position + least <= len(text) and best[1] < _MATCH_GOOD_ENOUGH:
            reach = self._reach
            if least == _SHORTEST_COPY:
                reach = min(reach, _SHORT_COPY_REACH - 1)
            source = text.rfind(
                text[position : position + least], max(0, position - reach), before + least - 1
            )
            if source >= 0:
                best, before = (position - source, self._run(position, position - source)), source
                least = best[1] + 1
            elif least == _SHORTEST_COPY:
                least += 1
            else:
                break
        return best

    def _difference_at(self, position: int, distance: int) -> int:
        text, source = self._text, position - distance
        return (
            text[position] - text[source] + 256 * (text[position + 1] - text[source + 1])
        ) & 0xFFFF

    def _change(self, position: int, distance: int) -> Kind:
        """The piece that gets past a differing byte, or a plain copy if the source ends there."""
        text, source = self._text, position - distance
        if position + 2 > len(text):
            return Kind.COPY
        if self._difference_at(position, distance) == self._difference:
            return Kind.COPY_AND_ADD
        if text[position + 1 : position + 3] == text[source + 1 : source + 3]:
            return Kind.COPY_AND_SET_BYTE
        if text[position + 2 : position + 4] == text[source + 2 : source + 4]:
            return Kind.COPY_AND_SET_TWO_BYTES
        return Kind.COPY

    def _follow(self, position: int, count: int, kind: Kind) -> Iterator[bytes]:
        """Copies `count` bytes at the current distance, and then makes the change of `kind`."""
        position += count
        while count > MOST_COUNT:
            yield head(Kind.COPY, MOST_COUNT)
            count -= MOST_COUNT
        operand = b""
        if kind in (Kind.COPY_AND_SET_BYTE, Kind.COPY_AND_SET_TWO_BYTES):
            operand = self._text[position : position + _CHANGED_BYTES[kind]]
            # Where only one byte is set, the next equals its source.
            self._difference = self._difference_at(position, self._distance)
        if count or kind is not Kind.COPY:
            yield head(kind, count) + operand

    def _jump(self, position: int, distance: int, count: int) -> tuple[list[bytes], int]:
        """The pieces for a match at a new distance, and how many image bytes they encode."""
        kind = self._change(position + count, distance)
        is_short = count <= _LONGEST_SHORT_COPY and distance < _SHORT_COPY_REACH
        if is_short and (kind is Kind.COPY or count == _SHORTEST_COPY):
            word = Kind.SHORT_COPY << 8 | count - _SHORTEST_COPY << 11 | distance
            return [word.to_bytes(2, "big")], count
        self._distance = distance
        if distance < _SEEK_REACH:
            seek = (Kind.SEEK << 8 | distance).to_bytes(2, "big")
            return [seek, *self._follow(position, count, kind)], count + _CHANGED_BYTES[kind]
        count = min(count, MOST_COUNT)
        return [head(Kind.SEEK_AND_COPY, count) + distance.to_bytes(2, "little")], count

    def _step(self, position: int) -> tuple[list[bytes], int]:
        """The best pieces to continue with, and how many image bytes they encode (possibly 0)."""
        count, kind = 0, Kind.COPY
        if self._distance:
            count = self._run(position, self._distance)
            kind = self._change(position + count, self._distance)
        encoded = count + _CHANGED_BYTES[kind]
        if count < _RUN_WORTH_FOLLOWING and kind is not Kind.COPY_AND_ADD:
            distance, length = self._find(position, count + _SHORTEST_COPY)
            if length:
                return self._jump(position, distance, length)
        if encoded < 2 and kind is Kind.COPY:
            return [], 0
        return [*self._follow(position, count, kind)], encoded

    def pack(self) -> Iterator[tuple[bytes, list[bytes]]]:
        literal, position = self._start, self._start + _ALWAYS_LITERAL
        while position < len(self._text):
            pieces, encoded = self._step(position)
            if encoded:
                yield self._text[literal:position], pieces
                literal = position = position + encoded
            else:
                position += 1 + (position - literal) // _MISSES_PER_LONGER_STEP
        yield self._text[literal:], []


def pack(
    image: bytes, kept: bytes, distance: int, reach: int
) -> Iterator[tuple[bytes, list[bytes]]]:
    """Runs of bytes to send as they are, each with the pieces that follow it.

    The board starts at `distance`, and no source lies further back than `reach`.
    """
    return _Packer(image, kept, distance, reach).pack()
