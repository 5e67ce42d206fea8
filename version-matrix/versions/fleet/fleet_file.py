"""Reads a fleet file: a spreadsheet's export, with a row for each unit."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

from support.errors import InputError
from support.files.csv_file import (
    SEPARATOR_ADVICE,
    Candidate,
    CsvFile,
    check_width,
    normalized_heading,
)
from support.files.text_file import is_undecoded, quoted, read_text
from versions.bundle import Target
from versions.number import Numbers

MAX_BYTES = 256 << 20
_MOST_FAULTS_SHOWN = 20
_HEADINGS = {  # Without letter case, spaces or punctuation. An earlier name beats a later one.
    "serial": ("serial", "serialnumber", "serialno"),
    "board": ("board",),
    "configuration": ("configuration", "config"),
    "interpreter version": ("interpreterversion", "interpreter", "version"),
}
# No leading zero and no year: 03.01.00 and 3.1.2000 are what a spreadsheet makes of a version.
_PART = "(0|[1-9][0-9]{0,2})"
_VERSION = re.compile(rf"v?{_PART}\.{_PART}\.{_PART}[a-z]{{0,3}}", re.IGNORECASE)
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+e\+?|e\+)\d+", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#+|#N/A|#[A-Z/0]+[!?]")


@dataclass(frozen=True, order=True)
class Group:
    interpreter: Numbers
    target: Target

    def __str__(self) -> str:
        return f"{self.target}-{self.interpreter}"


def _columns(cells: list[str]) -> dict[str, list[int]]:
    """For each heading that this row has, where it stands."""
    names = [normalized_heading(cell) for cell in cells]
    columns = {}
    for role, known in _HEADINGS.items():
        heading = next((name for name in known if name in names), None)
        if heading:
            columns[role] = [index for index, name in enumerate(names) if name == heading]
    return columns


def _find_headings(file: CsvFile) -> tuple[Candidate, list[int]]:
    """Returns the row of headings, and the column numbers in the order of `_HEADINGS`."""
    nearest: tuple[int, dict[str, list[int]]] = (1, {})
    for headings in chain.from_iterable(file.candidates()):
        line, columns = headings.row.line, _columns(headings.row.cells)
        if len(columns) > len(nearest[1]):
            nearest = (line, columns)
        if len(columns) == len(_HEADINGS):
            for role, places in columns.items():
                if len(places) > 1:
                    raise InputError(f"{file.path}:{line}: two columns are the {role}; rename one")
            return headings, [places[0] for places in columns.values()]
    missing = ", ".join(role for role in _HEADINGS if role not in nearest[1])
    advice = "" if nearest[1] else f"; {SEPARATOR_ADVICE}"
    raise InputError(f"{file.path}:{nearest[0]}: no column is headed {missing}{advice}")


def _text(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from taking it for a number."""
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


@cache
def _group(board: str, config: str, version: str) -> Group:
    match = _VERSION.fullmatch(version)
    if match is None:
        raise ValueError(
            f"{version[:40]!r} is not a version such as 3.0.1; if a spreadsheet made it a date or "
            "a number, format the column as text and enter it again"
        )
    return Group(Numbers(*map(int, match.groups())), Target(board.casefold(), config.casefold()))


def _unit(cells: list[str]) -> tuple[str, Group]:
    for role, cell in zip(_HEADINGS, cells, strict=True):
        if not cell:
            raise ValueError(f"the {role} is missing")
        if is_undecoded(cell):
            raise ValueError(f"the {role} is not UTF-8; save the file as CSV UTF-8")
        if _SPREADSHEET_ERROR.fullmatch(cell):
            raise ValueError(f"the {role} is a spreadsheet's error, {quoted(cell)}")
    serial, *rest = cells
    if _ROUNDED_NUMBER.fullmatch(serial):
        raise ValueError(f"a spreadsheet rounded the serial to {serial}; format the column as text")
    if "\ufffd" in serial or not "".join(serial.split()).isprintable():
        raise ValueError(f"the serial {quoted(serial)} has a lost or invisible character")
    return serial, _group(*rest)


def read_fleet(path: Path) -> dict[Group, list[str]]:
    """The serials of each group, in the file's order. A repeated row counts once."""
    file = CsvFile(path, read_text(path, MAX_BYTES))
    headings, columns = _find_headings(file)

    units: dict[str, tuple[int, Group]] = {}
    faults = []
    for row in file.rows(headings):
        try:
            check_width(row, headings)
            serial, group = _unit([_text(row.cell(column)) for column in columns])
            first_row, first_group = units.setdefault(serial, (row.number, group))
            if first_group != group:
                raise ValueError(f"row {first_row} has unit {serial!r} as {first_group}")
        except ValueError as error:
            faults.append(f"{path}:{row.line}: row {row.number}: {error}")
    if faults:
        shown = faults[:_MOST_FAULTS_SHOWN]
        if len(faults) > len(shown):
            shown.append(f"and {len(faults) - len(shown)} more")
        raise InputError("\n".join(shown))
    if not units:
        raise InputError(f"{path} lists no units")

    groups: dict[Group, list[str]] = defaultdict(list)
    for serial, (_, group) in units.items():
        groups[group].append(serial)
    return dict(sorted(groups.items()))
