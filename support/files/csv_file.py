"""Reads the rows of a CSV file whose separator is unknown, and which may start with a title."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from support.errors import InputError
from support.files.text_file import lines_of

SEPARATORS = ",;\t|"
SEPARATOR_ADVICE = "the file must be CSV, with commas, semicolons, tabs or bars"
_MOST_LINES_ABOVE_HEADINGS = 100
_MOST_LINES_IN_HEADINGS = 10
# Any other symbol stays in its word: "?s" is what is left of a lost letter, and is not "s".
_PUNCTUATION = re.compile(r"[\s_\-/()\[\]{}<>,.:;#*\"'=\u200b\u2013]+")


def words(heading: str) -> list[str]:
    """The words of a heading, in lower case and without punctuation."""
    text = unicodedata.normalize("NFKC", heading).casefold()
    return [word for word in _PUNCTUATION.split(text) if word]


def normalized_heading(heading: str) -> str:
    return "".join(words(heading))


class Row(NamedTuple):
    line: int
    number: int
    """The row number that a spreadsheet shows. It differs from `line` after a multi-line cell."""
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Candidate(NamedTuple):
    """One way to read a row near the top of the file."""

    row: Row
    last_line: int
    separator: str


def _is_comment(cells: list[str]) -> bool:
    """A spreadsheet's errors, such as #N/A, are not comments."""
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


@dataclass(frozen=True)
class CsvFile:
    path: Path
    text: str

    def candidates(self) -> Iterator[list[Candidate]]:
        """For each line that could hold the headings, its reading with each separator."""
        lines = list(
            islice(lines_of(self.text), _MOST_LINES_ABOVE_HEADINGS + _MOST_LINES_IN_HEADINGS)
        )
        for above in range(min(len(lines), _MOST_LINES_ABOVE_HEADINGS)):
            readings = []
            for separator in SEPARATORS:
                window = lines[above : above + _MOST_LINES_IN_HEADINGS]
                reader = csv.reader(window, delimiter=separator, skipinitialspace=True)
                try:
                    row = Row(above + 1, above + 1, [cell.strip() for cell in next(reader)])
                except csv.Error:
                    continue
                if any(row.cells):
                    readings.append(Candidate(row, above + reader.line_num, separator))
            yield readings

    def rows(self, headings: Candidate) -> Iterator[Row]:
        """The rows below the headings, except blank rows, comments and repeated headings."""
        lines = islice(lines_of(self.text), headings.last_line, None)
        reader = csv.reader(lines, delimiter=headings.separator, skipinitialspace=True, strict=True)
        line = headings.last_line + 1
        try:
            for number, padded in enumerate(reader, headings.row.number + 1):
                cells = [cell.strip() for cell in padded]
                if any(cells) and cells != headings.row.cells and not _is_comment(cells):
                    yield Row(line, number, cells)
                line = headings.last_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{self.path}:{line}: this row's quotes do not match ({error})"
            ) from error


def check_width(row: Row, headings: Candidate) -> None:
    """A separator inside a cell that has no quotes moves the later cells to the wrong columns."""
    if any(row.cells[len(headings.row.cells) :]):
        raise ValueError(
            "this row has more cells than there are headings; "
            f"put quotes around a cell that holds {headings.separator!r}"
        )
