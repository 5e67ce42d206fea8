"""What every reader of a recorded input gives."""

from decimal import Decimal
from typing import NamedTuple

MAX_BYTES = 256 << 20
MAX_SECONDS = 1 << 30
SECOND = 1_000_000


class Sample(NamedTuple):
    microseconds: int
    value: bytes
    """The value, packed in the form that stdlib/simulation/script.hl reads."""


def microseconds(seconds: Decimal | float) -> int:
    return round(Decimal(str(seconds)) * SECOND)
