"""The exit status of every command."""

from collections.abc import Iterable
from enum import IntEnum


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    WRONG_INPUT = 2
    UNTESTED = 3


def worst(statuses: Iterable[ExitStatus]) -> ExitStatus:
    order = [ExitStatus.FAILED, ExitStatus.WRONG_INPUT, ExitStatus.UNTESTED, ExitStatus.OK]
    return min(statuses, key=order.index, default=ExitStatus.OK)
