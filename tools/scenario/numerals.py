"""Reads numbers as spreadsheets write them, with a decimal point or comma, and with thousands."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import filterfalse

from support.files.text_file import quoted

_OTHER_MARK = {".": ",", ",": "."}
_SPACERS = " '\u00a0\u2009\u202f\u2019"
_SIGN = "[-+\u2212]?"
_WHOLE = re.compile("[0-9]{1,20}")
_UNGROUPED = re.compile(
    rf"{_SIGN}(?=[.,]?[0-9])[0-9]{{0,20}}((?P<decimal>[.,])[0-9]{{0,40}})?([eE][-+]?[0-9]{{1,3}})?"
)
_GROUPED = re.compile(
    rf"{_SIGN}[1-9][0-9]{{0,2}}(?P<group>[.,{_SPACERS}])[0-9]{{3}}((?P=group)[0-9]{{3}}){{0,5}}"
    r"((?!(?P=group))(?P<decimal>[.,])[0-9]{0,40})?"
)


def _value(text: str, group: str = "") -> Decimal:
    return Decimal(text.replace(group, "").replace(",", ".").replace("\u2212", "-"))


@dataclass
class Numerals:
    """Reads the numbers of one file. Where 1,234 could be either, its other numbers decide."""

    all_numbers: Callable[[], Iterable[str]]
    decimal_mark: str = ""
    """The decimal mark that the scenario gives, if any."""

    @cached_property
    def _marks(self) -> tuple[set[str], set[str]]:
        """The decimal marks and the thousands separators of the numbers that have one reading."""
        decimals, groups = set(), set()
        for text in filterfalse(str.isdigit, self.all_numbers()):
            ungrouped, grouped = _UNGROUPED.fullmatch(text), _GROUPED.fullmatch(text)
            if grouped and not ungrouped:
                groups.add(grouped["group"])
                decimals.add(grouped["decimal"])
            elif ungrouped and not grouped:
                decimals.add(ungrouped["decimal"])
        return decimals, groups

    def _is_decimal(self, text: str, mark: str, usual_mark: str) -> bool:
        if self.decimal_mark:
            return mark == self.decimal_mark
        decimals, groups = self._marks
        if (mark in decimals) != (mark in groups):
            return mark in decimals
        if mark == usual_mark and mark not in groups and _OTHER_MARK[mark] not in decimals:
            return True
        raise ValueError(
            f"{text} may be {_value(text).normalize():f} or {_value(text, mark)}; "
            'say which mark is the decimal one in the scenario, with decimal = "." or ","'
        )

    def read(self, text: str, usual_mark: str = "") -> Decimal:
        """`usual_mark` is taken as the decimal mark if no number in the file speaks against it."""
        if _WHOLE.fullmatch(text):
            return Decimal(text)
        ungrouped, grouped = _UNGROUPED.fullmatch(text), _GROUPED.fullmatch(text)
        if ungrouped and grouped:
            mark = grouped["group"]
            return _value(text, "" if self._is_decimal(text, mark, usual_mark) else mark)
        match = ungrouped or grouped
        if match is None:
            raise ValueError(f"{quoted(text)} is not a number")
        if self.decimal_mark and match["decimal"] == _OTHER_MARK[self.decimal_mark]:
            raise ValueError(f"{text} does not have the scenario's decimal mark")
        return _value(text, grouped["group"] if grouped else "")
