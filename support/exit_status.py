"""The exit status of every command."""

from enum import IntEnum


class ExitStatus(IntEnum):
    ALL_WELL = 0
    FAILED = 1
    WRONG_INPUT = 2
    UNTESTED = 3
