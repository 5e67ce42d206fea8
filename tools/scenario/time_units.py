"""The names of units of time."""

from decimal import Decimal
from typing import NamedTuple

from support.files.csv_file import normalized_heading
from tools.scenario.sample import SECOND

MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
UNIT_ADVICE = "ns, us, ms, s, min, h or d"


class Unit(NamedTuple):
    microseconds: Decimal
    is_clock: bool = False
    """It is a layout such as mm:ss, and `microseconds` is the unit of the first field."""


def _spellings(symbols: str, prefix: str) -> list[str]:
    names = [symbol + end for symbol in symbols for end in ("s", "sec", "secs")]
    return names + [prefix + end for end in ("s", "sec", "secs", "second", "seconds")]


# Both of Unicode's letters fold to U+03BC. The byte B5 is the micro sign in the Windows code pages
# for Latin, Greek and Cyrillic, in Latin-1 and in Mac OS Roman.
_MICRO = "u\u03bc\udcb5"
_SIZES = {
    Decimal("0.001"): _spellings("n", "nano"),
    Decimal(1): _spellings(_MICRO, "micro"),
    Decimal(1000): _spellings("m", "milli"),
    Decimal(SECOND): _spellings("", ""),
    Decimal(MINUTE): ["min", "mins", "minute", "minutes"],
    Decimal(HOUR): ["h", "hr", "hrs", "hour", "hours"],
    Decimal(DAY): ["d", "day", "days"],
}
_UNITS = {name: Unit(size) for size, names in _SIZES.items() for name in names}
_CLOCKS = {
    HOUR: ["h:mm", "hh:mm", "h:min", "h:m:s", "h:mm:ss", "hh:mm:ss", "h:min:s"],
    MINUTE: ["m:s", "m:ss", "mm:ss", "min:s", "min:sec"],
}


def find_unit(text: str) -> Unit | None:
    """The unit that `text` names, in any letter case and perhaps in brackets."""
    if ":" in text:
        layout = text.casefold().strip(" ()[]").partition(".")[0]
        for size, layouts in _CLOCKS.items():
            if layout in layouts:
                return Unit(Decimal(size), is_clock=True)
        return None
    return _UNITS.get(normalized_heading(text))
