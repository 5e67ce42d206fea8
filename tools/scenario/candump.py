"""Reads the frames of one interface from what candump wrote."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from support.errors import InputError
from support.files.text_file import lines_of, quoted, read_text
from tools.scenario.can_frame import IgnoredFrame, is_compact, read_frame
from tools.scenario.sample import MAX_BYTES, MAX_SECONDS, SECOND, Sample

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_STAMPED = re.compile(r"\((?P<stamp>[0-9][^()]*)\)\s+(?P<interface>\S+)\s*(?P<frame>.*)")
_UNSTAMPED = re.compile(
    r"(?P<interface>\S+)\s+(?P<frame>([RT]X . . +)?[0-9a-fA-F]{3,8}(#|\s+[\[{][0-9A-F]+[\]}]).*)"
)
_NOTE = re.compile(
    r"#|DROPCOUNT: |\S+: interface down$|Enabling Logfile |Disabled standard output "
    r"|Warning: [Cc]onsole output active|Error class \S+ is invalid|read: |\^C$"
)
# What -e adds below an error frame, such as controller-problem{rx-error-warning}.
_ERROR_DETAIL = re.compile(r"[a-z]+(-[a-z]+)+(\{.*\})?")
_LOOKS_LIKE_A_FRAME = re.compile(r"[0-9]\.[0-9]{6}|\s[0-9A-F]{3,8}(#|\s+\[)")
_STAMP = re.compile(
    r"((?P<seconds>\d{1,12})|(?P<date>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d))\.(?P<fraction>\d{1,9})",
    re.ASCII,
)
_RELATIVE_STAMP = re.compile(r"0[0-9]{2}\.")
# Stamps that never fall, and rise this often, are not the gaps between frames.
_RISES_THAT_RULE_OUT_DELTAS = 16
# The kernel stamps a frame before it queues it, so frames can be logged a little out of order.
_MOST_MICROSECONDS_OUT_OF_ORDER = 10_000
_MOST_INTERFACES_SHOWN = 12
_WHICH_STAMPS = (
    "these time stamps may count from the start (candump -tz) or from the frame before (-td); "
    'say which in the scenario, with timestamps = "zero" or "delta"'
)


class _Line(NamedTuple):
    number: int
    stamp: str
    interface: str
    frame: str


def _frame_lines(path: Path) -> Iterator[_Line]:
    """Text above the first frame is a title, such as the command that was typed."""
    is_title = True
    for number, raw in enumerate(lines_of(read_text(path, MAX_BYTES)), 1):
        text = _COLOUR.sub("", raw).strip()
        if match := _STAMPED.fullmatch(text):
            yield _Line(number, match["stamp"], match["interface"], match["frame"])
        elif not text or _NOTE.match(text) or _ERROR_DETAIL.fullmatch(text):
            continue
        elif match := _UNSTAMPED.fullmatch(text):
            yield _Line(number, "", match["interface"], match["frame"])
        elif is_title and not _LOOKS_LIKE_A_FRAME.search(text):
            continue
        else:
            raise InputError(
                f"{path}:{number}: {quoted(text)} is not a line as candump -l or -ta writes it, "
                "such as (1700000000.250000) can0 18FEF100#FF2000"
            )
        is_title = False


def _nanoseconds(stamp: str) -> int | None:
    match = _STAMP.fullmatch(stamp)
    if match is None:
        return None
    try:
        seconds = (
            int(match["seconds"])
            if match["seconds"]
            else (datetime.fromisoformat(match["date"]) - datetime.min) // timedelta(seconds=1)
        )
    except ValueError:
        return None
    return seconds * 10**9 + int(match["fraction"].ljust(9, "0"))


@dataclass
class _Timeline:
    """Gives microseconds since the log's first frame, so the buses of one log stay in step."""

    kind: str
    doubtful_line: int | None = None
    """The first line, while its stamps could be those of either -tz or -td."""
    _origin: int | None = None
    _stamp: int = 0
    _stamps: int = 0
    _rises: int = 0
    _latest: int | None = None

    def observe(self, line: _Line) -> int | None:
        """Takes a frame of any interface, and gives its nanoseconds if they can be read."""
        stamp = _nanoseconds(line.stamp)
        if stamp is None:
            return None
        if self.kind == "delta":
            stamp += self._stamp
        if self._origin is None:
            self._origin = stamp
            # The compact layout never has deltas.
            if not self.kind and _RELATIVE_STAMP.match(line.stamp) and not is_compact(line.frame):
                self.doubtful_line = line.number
        self._stamps += 1
        if stamp > self._stamp:
            self._rises += 1
        self._stamp = stamp
        return stamp

    def place(self, stamp: int) -> int:
        """Returns the time in microseconds of a frame that the program will receive."""
        assert self._origin is not None
        limit = MAX_SECONDS * SECOND
        if self._latest is None and not 0 <= stamp - self._origin < limit * 1000:
            self._origin = stamp  # The first frame came from an interface with another clock.
        moment, latest = (stamp - self._origin + 500) // 1000, self._latest or 0
        if moment < latest and self.doubtful_line:
            raise ValueError(_WHICH_STAMPS)
        if not latest - _MOST_MICROSECONDS_OUT_OF_ORDER <= moment < limit:
            raise ValueError("the time goes back or leaps; sort the log, or cut it here")
        self._latest = max(moment, latest)
        return self._latest

    def is_ambiguous(self) -> bool:
        """Whether the stamps could be either -tz or -td.

        A log of one stamp, or of two that start at zero, means the same either way.
        """
        reads_alike = self._stamps <= (1 if self._origin else 2)
        is_settled = reads_alike or self._rises >= _RISES_THAT_RULE_OUT_DELTAS
        return self.doubtful_line is not None and not is_settled


@dataclass
class _Tally:
    """What a log held, for the messages at its end."""

    frames: int = 0
    interfaces: set[str] = field(default_factory=set)
    fd_frames: int = 0
    first_fd_line: int = 0

    def leave_out(self, kind: IgnoredFrame, line: _Line) -> None:
        if kind == IgnoredFrame.FD_OR_XL:
            self.fd_frames += 1
            self.first_fd_line = self.first_fd_line or line.number

    def report(self, path: Path, interface: str) -> None:
        if not self.interfaces:
            raise InputError(f"{path} holds no frames as candump -l or -ta writes them")
        if interface not in self.interfaces:
            names = ", ".join(map(quoted, sorted(self.interfaces)[:_MOST_INTERFACES_SHOWN]))
            raise InputError(f"{path} holds no frames of {interface}, only of {names}")
        if self.first_fd_line:
            message = (
                f"{path}:{self.first_fd_line}: a program gets only classic frames, so those of "
                f"CAN FD or XL ({self.fd_frames} in all) are left out"
            )
            if not self.frames:
                raise InputError(f"{message}, and {interface} has no others")
            logging.getLogger(__name__).warning(message)


def read_candump(path: Path, interface: str = "", timestamps: str = "") -> Iterator[Sample]:
    """`timestamps` is "zero" or "delta", for a log that does not show which it has."""
    timeline, tally, chosen = _Timeline(timestamps), _Tally(), interface
    for line in _frame_lines(path):
        stamp = timeline.observe(line)
        tally.interfaces.add(line.interface)
        chosen = chosen or line.interface
        if interface and line.interface != interface:
            continue
        try:
            if line.interface != chosen:
                raise ValueError(
                    f"the log has both {quoted(chosen)} and {quoted(line.interface)}; "
                    "say which in the scenario, with interface"
                )
            if not line.stamp:
                raise ValueError("this frame has no time stamp; record with candump -l or -ta")
            if stamp is None:
                raise ValueError(f"{quoted(line.stamp)} is not a time stamp as candump writes it")
            frame = read_frame(line.frame)
            if isinstance(frame, IgnoredFrame):
                tally.leave_out(frame, line)
            else:
                tally.frames += 1
                yield Sample(timeline.place(stamp), frame)
        except ValueError as error:
            raise InputError(f"{path}:{line.number}: {error}") from error
    tally.report(path, chosen)
    if timeline.is_ambiguous():
        raise InputError(f"{path}:{timeline.doubtful_line}: {_WHICH_STAMPS}")
