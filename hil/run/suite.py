"""Compiled test cases, as `hhc` writes them."""

import bisect
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    function: str = ""

    def __str__(self) -> str:
        text = self.file
        if self.line:
            text += f":{self.line}"
        if self.function:
            text += f" in {self.function}"
        return text


@dataclass(frozen=True)
class LineTable:
    rows: Sequence[Sequence[Any]]
    """An offset, then a file and a line for the code and for each call that it was inlined at."""
    functions: Sequence[Sequence[str]] = ()
    """For each row, the function of each place. The matrix also runs compilers that give none."""

    @classmethod
    def of(cls, tables: Mapping[str, Any]) -> Self:
        return cls(tables.get("lines", []), tables.get("functions", []))

    def places(self, offsets: Iterable[int]) -> list[Place]:
        ends = (bisect.bisect(self.rows, offset, key=lambda row: row[0]) for offset in offsets)
        return [place for end in ends if end > 0 for place in self._row(end - 1)]

    def _row(self, index: int) -> Iterable[Place]:
        row = self.rows[index]
        names = self.functions[index] if self.functions else [""] * len(row)
        return map(Place, row[1::2], row[2::2], names)


@dataclass(frozen=True)
class Case:
    name: str
    place: Place
    expects: str
    """`checks`, `error` or `output`. A GoogleTest case judges itself, and has none."""
    text: bytes
    """What the error must mention, or the exact output."""
    image: bytes
    lines: LineTable
    unavailable: str
    """If not empty, why the target cannot have this case."""
    listed_bytes: float = 0
    """A case that does not fit is skipped only if it needs at most this. See `hil.run.skips`."""
    has_milestones: bool = False
    """Whether the image marks where its body and a panic begin. Compilers before 3.1.4 do not."""
    is_for_no_board: bool = False
    """Whether `#ifdef` leaves it out on every board that the compiler knows."""


def load_cases(path: Path) -> list[Case]:
    return [
        Case(
            name=case["name"],
            place=Place(case["file"], case["line"]),
            expects=case["expects"],
            text=bytes.fromhex(case["text"]),
            image=bytes.fromhex(case.get("image", "")),
            lines=LineTable.of(case),
            unavailable=case.get("unavailable", ""),
            has_milestones=case.get("milestones", False),
            is_for_no_board=case.get("for_no_board", False),
        )
        for case in json.loads(path.read_bytes())["cases"]
    ]
