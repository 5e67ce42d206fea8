"""Reads one CAN frame, in either of the layouts of can-utils: 123#1122, or 123 [2] 11 22."""

import re
from enum import Enum, auto

from support.files.text_file import quoted

_EXTENDED, _REMOTE, _ERROR = 1 << 31, 1 << 30, 1 << 29
_MOST_BYTES = 8
_FLAGS = re.ASCII | re.IGNORECASE | re.VERBOSE
_IDENTIFIER = r"(?P<id>[0-9a-f]{3}|[0-9a-f]{8})"
_COMPACT = re.compile(
    rf"""{_IDENTIFIER} \#
    (?: (?P<remote> r ) (?P<length> [0-8]? ) (?:_[9a-f])?
      | (?P<data> (?:\.?[0-9a-f]{{2}}){{0,8}} ) (?:_[9a-f])? )
    (?: \s+[rt] )?  # The direction, from -x.
    """,
    _FLAGS,
)
_EXTRA_COLUMNS = r"(?: [rt]x \s+ [-b] \s+ [-e] \s+ )?"
_LONG = re.compile(
    rf"""{_EXTRA_COLUMNS} {_IDENTIFIER} \s+
    (?: \[ (?P<length>[0-8]) \] | \{{ (?P<dlc>[0-9a-f]) \}} )  # Braces come from -8.
    (?: \s+ (?P<remote> remote \s request )
      | (?P<data> (?: \s+ [0-9a-f]{{2,8}} (?: `[0-9a-f]{{2,8}} )* )* )
        (?: \s+ (?: errorframe | '.*' | `.*` ) )? )  # The text comes from -a.
    """,
    _FLAGS,
)
_FD_OR_XL = re.compile(
    rf"""{_IDENTIFIER} \#\# [0-9a-f]
    | [0-9a-f]{{3,5}} \# [0-9a-f]{{2}} : [0-9a-f]{{2}} : [0-9a-f]{{8}} \#
    | {_EXTRA_COLUMNS} [0-9a-f]{{3,8}} \s+ \[ (?: \d\d | \d{{4}} ) \]
    """,
    _FLAGS,
)


class IgnoredFrame(Enum):
    """Frames that a program's socket does not ask for, and so never gets."""

    ERROR = auto()
    FD_OR_XL = auto()


def is_compact(text: str) -> bool:
    return "#" in text[:9]


def _byte(digits: str) -> int:
    if len(digits) == 2:
        return int(digits, 16)
    if len(digits) == 8 and not digits.strip("01"):  # From -i.
        return int(digits, 2)
    raise ValueError(f"{digits} is not a byte")


def _length(frame: re.Match[str]) -> int:
    """A data length code above 8 still means 8 bytes."""
    return min(int(frame["length"] or frame.groupdict().get("dlc") or "0", 16), _MOST_BYTES)


def _long_data(frame: re.Match[str]) -> bytes:
    shown = frame["data"]
    data = bytes(map(_byte, shown.replace("`", " ").split()))
    length = _length(frame)
    if len(data) != length:
        raise ValueError(f"this frame's length is {length}, but it has {len(data)} bytes")
    return data[::-1] if "`" in shown else data  # candump -S prints the last byte first.


def read_frame(text: str) -> bytes | IgnoredFrame:
    """A classic frame is its identifier with SocketCAN's flags, and then its data."""
    frame = _COMPACT.fullmatch(text) or _LONG.fullmatch(text)
    if frame is None:
        if _FD_OR_XL.match(text):
            return IgnoredFrame.FD_OR_XL
        raise ValueError(
            f"{quoted(text)} is not a frame as candump writes it, such as 123#1122 or 123 [2] 11 22"
        )
    identifier, is_extended = int(frame["id"], 16), len(frame["id"]) == 8
    if identifier >= (_REMOTE if is_extended else 0x800):
        raise ValueError(f"{frame['id']} is too large for an identifier")
    if identifier & _ERROR:
        return IgnoredFrame.ERROR
    if is_extended:
        identifier |= _EXTENDED
    if frame["remote"]:  # As on a board, it has a zero for each byte that it asks for.
        return (identifier | _REMOTE).to_bytes(4) + bytes(_length(frame))
    if frame.re is _COMPACT:
        return identifier.to_bytes(4) + bytes.fromhex(frame["data"].replace(".", ""))
    return identifier.to_bytes(4) + _long_data(frame)
