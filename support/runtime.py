"""Identifies the software that runs a case, for the keys of `./hh`'s own caches."""

from collections.abc import Sequence
from functools import cache

from support import installed
from support.cache import digest
from support.installed import Versions


@cache
def _python() -> Versions:
    return installed.python()


@cache
def runtime(emulator: Sequence[str] = ()) -> str:
    """A digest of what runs a case: Python, its modules, and a board's `emulator`, as a tuple."""
    return digest(_python(), installed.emulator(emulator))
