"""Finds a trace's headings, and among them the columns of the time and the level."""

import re
from enum import IntEnum
from typing import NamedTuple

from support.errors import InputError
from support.files.csv_file import (
    SEPARATOR_ADVICE,
    Candidate,
    CsvFile,
    Row,
    normalized_heading,
    words,
)
from support.files.text_file import quoted
from tools.scenario.time_units import Unit, find_unit

# "Delta time" and "interval" are left out on purpose, since they do not count from the start.
_NAME = re.compile(
    r"(?:(?:elapsed|relative|rel|absolute|run|sample|unix|epoch|date) ?)?"
    r"(?:time ?stamp|time since start|time elapsed|time|uptime|elapsed)(?: in\b)?"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")
_LAST_PART = re.compile(r"[^\s()\[\]_]+(?=[)\]]?$)")
_STARTS_AS_NUMBER = re.compile(r"[-+\u2212]?[.,]?[0-9]")
_MOST_HEADINGS_SHOWN = 12
_LONGEST_HEADING = 200


class _Likelihood(IntEnum):
    """How likely a column is to be the time."""

    NONE = 0
    POSSIBLE = 1  # "T" may be a temperature, and "min" a minimum.
    LIKELY = 2
    CERTAIN = 3


class _Meaning(NamedTuple):
    likelihood: _Likelihood
    unit: Unit | None


class Columns(NamedTuple):
    headings: Candidate
    time: int
    date: int | None
    level: int
    unit: Unit | None
    """The unit that the time column's heading names."""


def starts_as_number(cell: str) -> bool:
    return _STARTS_AS_NUMBER.match(cell) is not None


def _meaning(heading: str) -> _Meaning:
    if len(heading) > _LONGEST_HEADING:
        return _Meaning(_Likelihood.NONE, None)
    text = " ".join(words(_WORD_BREAK.sub(" ", heading)))
    if unit := find_unit(heading):
        if text == "seconds":
            return _Meaning(_Likelihood.CERTAIN, unit)
        is_short = len(text) == 1 or text == "min"
        return _Meaning(_Likelihood.POSSIBLE if is_short else _Likelihood.LIKELY, unit)
    name = _NAME.match(text)
    rest = text[name.end() :] if name else text.partition(" ")[2]
    last = _LAST_PART.search(heading)
    if last and normalized_heading(last[0]) == normalized_heading(rest):
        rest = last[0]  # A layout such as mm:ss needs its colons.
    # "Times" and "timestamps" are plurals.
    unit = None if name and text[name.end() :] == "s" else find_unit(rest)
    if name and (unit or text[name.end() :].partition(" ")[0] in ("", "s")):
        return _Meaning(_Likelihood.CERTAIN if unit else _Likelihood.LIKELY, unit)
    if text == "date" or text.partition(" ")[0] == "t":
        return _Meaning(_Likelihood.LIKELY if unit else _Likelihood.POSSIBLE, unit)
    return _Meaning(_Likelihood.NONE, unit)


def _headed(row: Row, name: str) -> list[int]:
    """The columns that have this heading exactly, or else but for letter case and punctuation."""
    exact = [column for column, cell in enumerate(row.cells) if cell == name]
    return exact or [
        column
        for column, cell in enumerate(row.cells)
        if cell and normalized_heading(cell) == normalized_heading(name)
    ]


def _time_columns(row: Row, time_name: str, level_name: str) -> tuple[_Likelihood, list[int]]:
    """The columns that are the most likely to be the time, if this row is the headings."""
    if sum(map(bool, row.cells)) < 2:
        return _Likelihood.NONE, []
    if time_name:
        named = _headed(row, time_name)
        return _Likelihood.CERTAIN if named else _Likelihood.NONE, named
    taken = _headed(row, level_name) if level_name else []
    likelihoods = {
        column: _meaning(cell).likelihood
        for column, cell in enumerate(row.cells)
        if column not in taken
    }
    # After the first column, a bare "H" or "D" is more likely a humidity or a distance.
    for column, likelihood in likelihoods.items():
        if column > 0 and likelihood is _Likelihood.POSSIBLE and find_unit(row.cells[column]):
            likelihoods[column] = _Likelihood.NONE
    best = max(likelihoods.values(), default=_Likelihood.NONE)
    columns = [column for column, likelihood in likelihoods.items() if likelihood == best]
    # "Time,14:05" in a title is a name and its value.
    has_names = sum(bool(cell) and not starts_as_number(cell) for cell in row.cells) > 1
    if not best or not (has_names or best == _Likelihood.CERTAIN):
        return _Likelihood.NONE, []
    # A time may be split over "seconds" and "microseconds".
    if find_unit(row.cells[columns[0]]) and sum(map(bool, row.cells)) > 2:
        columns += [
            column
            for column, likelihood in likelihoods.items()
            if _Likelihood.LIKELY <= likelihood < best and find_unit(row.cells[column])
        ]
    return best, columns


def _find_headings(file: CsvFile, time_name: str, level_name: str) -> tuple[Candidate, list[int]]:
    """The last row above the samples that names a time, since a title may name one too."""
    found: tuple[Candidate, list[int]] | None = None
    for readings in file.candidates():
        if found is not None:
            headings, times = found
            row = next(
                (reading.row for reading in readings if reading.separator == headings.separator),
                None,
            )
            if row is None or row.line <= headings.last_line:
                continue
            is_sample = starts_as_number(row.cell(times[0])) and sum(map(bool, row.cells)) > 1
            if is_sample or find_unit(row.cell(times[0])):
                break
        best = _Likelihood.NONE
        for reading in readings:
            likelihood, times = _time_columns(reading.row, time_name, level_name)
            if likelihood > best:
                best, found = likelihood, (reading, times)
    if found is None:
        wanted = quoted(time_name) if time_name else "seconds, Time (ms) or the like"
        raise InputError(
            f"{file.path}:1: no column is headed {wanted}, beside one of levels; "
            f"{SEPARATOR_ADVICE}, and the scenario's time_column can name the time's heading"
        )
    return found


def find_columns(file: CsvFile, time_name: str, level_name: str) -> Columns:
    headings, times = _find_headings(file, time_name, level_name)
    cells = headings.row.cells

    def ambiguity(what: str, key: str, columns: list[int]) -> InputError:
        names = ", ".join(quoted(cells[column]) for column in columns[:_MOST_HEADINGS_SHOWN])
        return InputError(
            f"{file.path}:{headings.row.line}: there must be one column of {what}; "
            f"the scenario's {key} can name one of {names}"
        )

    if len(times) > 1:
        raise ambiguity("times", "time_column", times)
    time = times[0]
    others = [
        column for column, cell in enumerate(cells) if normalized_heading(cell) and column != time
    ]
    date = next((column for column in others if normalized_heading(cells[column]) == "date"), None)
    if level_name:
        levels = [column for column in _headed(headings.row, level_name) if column != time]
    else:
        levels = [column for column in others if column != date]
        if len(levels) == 1 and _NAME.fullmatch(" ".join(words(cells[levels[0]]))):
            raise ambiguity("levels, and both of these look like times", "column", [time, *levels])
    if len(levels) != 1:
        raise ambiguity("levels", "column", others or [time])
    return Columns(headings, time, date, levels[0], _meaning(cells[time]).unit)
