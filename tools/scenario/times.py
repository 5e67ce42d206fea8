"""Reads the cells of a trace's time column: numbers, clock times, or dates with clock times."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum

from support.files.text_file import quoted
from tools.scenario.numerals import Numerals
from tools.scenario.sample import MAX_SECONDS, SECOND
from tools.scenario.time_units import DAY, HOUR, MINUTE, UNIT_ADVICE, Unit, find_unit

_CLOCK = re.compile(
    r"(?P<first>\d{1,6}):(?P<second>[0-5]?\d)(:(?P<third>[0-5]?\d))?([.,](?P<fraction>\d{1,12}))?"
    r"( ?(?P<half>[ap])\.?m\.?)?"
    r"( ?(?P<zone>z|utc|gmt|(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?))?",
    re.ASCII | re.IGNORECASE,
)
_DATE = re.compile(
    r"(?P<day>\d{1,4}(?P<mark>[-/.])(\d\d?|[a-z]{3})(?P=mark)\d{1,4})((t|,? +)(?P<clock>.+))?",
    re.ASCII | re.IGNORECASE,
)
_FROM_FIRST_ROW = "to count from the first row, put from_first_row = true in the scenario"


class _Form(Enum):
    NUMBER = "a number"
    CLOCK = "a clock time"
    DATE = "a date"
    ZONED = "a time with a time zone"


def split_unit(cell: str) -> tuple[str, str]:
    """'500 ms' gives '500' and 'ms'."""
    if cell[-1:].isdigit():
        return cell, ""
    match = re.match(r"\W?[.,]?[0-9](.*[0-9])?[.,]?", cell)
    return (match[0], cell[match.end() :].strip()) if match else (cell, "")


def _day_number(text: str, mark: str) -> int | None:
    """The date's ordinal, or None if the order of day, month and year is not certain."""
    fields = text.split(mark)
    if mark == "." and len(fields[2]) == 4:
        fields.reverse()
    if len(fields[0]) != 4 or not fields[1].isdigit():
        return None
    try:
        return date(*map(int, fields)).toordinal()
    except ValueError:
        raise ValueError(f"there is no date {text}") from None


def _clock_time(match: re.Match[str], unit_of_first: Decimal | int | None) -> Decimal:
    first, second = int(match["first"]), int(match["second"])
    if match["half"]:
        if not 1 <= first <= 12:
            raise ValueError(f"{match[0]} is not a time of day")
        first = first % 12 + (12 if match["half"] in "pP" else 0)
    if match["third"]:
        whole = first * HOUR + second * MINUTE + int(match["third"]) * SECOND
    elif not match["fraction"] and (match["half"] or unit_of_first == HOUR):
        whole = first * HOUR + second * MINUTE
    elif unit_of_first == MINUTE or (match["fraction"] and unit_of_first != HOUR):
        whole = first * MINUTE + second * SECOND
    else:
        raise ValueError(
            f"{match[0]} may be hours and minutes, or minutes and seconds; "
            "write it as h:mm:ss, or put (h:mm) or (mm:ss) in the heading"
        )
    if match["sign"]:
        offset = int(match["hours"]) * HOUR + int(match["minutes"] or 0) * MINUTE
        whole -= offset if match["sign"] == "+" else -offset
    return whole + Decimal(f"0.{match['fraction'] or 0}") * SECOND


@dataclass
class TimeColumn:
    """Turns each cell, in order, into microseconds since the scenario's start."""

    heading: str
    unit: Unit | None
    numerals: Numerals
    separator: str
    from_first_row: bool | None
    _form: _Form | None = None
    _first_day: tuple[str, int | None] | None = None
    _origin: Decimal = Decimal(0)
    _latest: Decimal = Decimal(0)

    def read(self, cell: str) -> int:
        if not cell:
            raise ValueError("the time is missing")
        form, time = self._parse(cell)
        if self._form is None:
            self._form, self._latest = form, time
            self._origin = time if self._counts_from(cell, form, time) else Decimal(0)
        if form != self._form:
            raise ValueError(f"{cell} is {form.value}, but the first row has {self._form.value}")
        if time < self._latest:
            raise ValueError(f"the time {cell} goes back")
        self._latest = time
        if not 0 <= time - self._origin < MAX_SECONDS * SECOND:
            advice = "" if self._origin else f"; {_FROM_FIRST_ROW}"
            raise ValueError(f"the time {cell} is not from 0 to {MAX_SECONDS} seconds{advice}")
        return round(time - self._origin)

    def _counts_from(self, first_cell: str, form: _Form, time: Decimal) -> bool:
        if self.from_first_row is not None:
            return self.from_first_row
        if form == _Form.CLOCK and time:
            raise ValueError(
                f"{first_cell} may be the scenario's start, or so long after it; "
                f"{_FROM_FIRST_ROW}, or false to count from 0:00:00"
            )
        return form != _Form.NUMBER

    def _parse(self, cell: str) -> tuple[_Form, Decimal]:
        if dated := _DATE.fullmatch(cell):
            clock = _CLOCK.fullmatch(dated["clock"] or "0:00")
            if clock and int(clock["first"]) <= 24:
                lead = self.unit.microseconds if self.unit and self.unit.is_clock else HOUR
                time = self._days(dated["day"], dated["mark"]) * DAY + _clock_time(clock, lead)
                return _Form.ZONED if clock["zone"] else _Form.DATE, time
        elif ":" not in cell:
            return _Form.NUMBER, self._number(cell)
        elif (clock := _CLOCK.fullmatch(cell)) and not clock["zone"]:
            return _Form.CLOCK, _clock_time(clock, self.unit.microseconds if self.unit else None)
        raise ValueError(f"{quoted(cell)} is not a time such as 14:05:09 or 2024-03-01 14:05:09")

    def _days(self, text: str, mark: str) -> int:
        """The days since the first row. A date that never changes may be written in any order."""
        if self._first_day is None:
            self._first_day = text, _day_number(text, mark)
        first_text, first_number = self._first_day
        if text == first_text:
            return 0
        number = _day_number(text, mark)
        if number is None or first_number is None:
            raise ValueError(
                f"the order of day, month and year in {first_text} and {text} is not certain; "
                "write dates as 2024-03-01"
            )
        return number - first_number

    def _number(self, cell: str) -> Decimal:
        digits, name = split_unit(cell)
        unit = find_unit(name) if name else self.unit
        if name and unit is None:
            raise ValueError(f"the unit of {quoted(cell)} is not one of {UNIT_ADVICE}")
        if name and self.unit not in (None, unit):
            raise ValueError(f"{quoted(cell)} is not in the unit of its column")
        value = self.numerals.read(digits, self._usual_mark(unit))
        if unit is not None and not unit.is_clock:
            return value * unit.microseconds
        if value:
            raise ValueError(
                f"{cell} has no known unit under {quoted(self.heading)}; put {UNIT_ADVICE} "
                "in the heading, as in Time (ms), or give time_unit in the scenario"
            )
        return value

    def _usual_mark(self, unit: Unit | None) -> str:
        """The decimal mark that usually goes with the file's separator.

        There is none for a unit below a second, because such times often have a thousands
        separator.
        """
        if unit is None or unit.microseconds < SECOND:
            return ""
        return {",": ".", ";": ","}.get(self.separator, "")
