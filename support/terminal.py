"""Messages and plain tables for the terminal."""

import sys
from collections.abc import Sequence

from support.text import printable


def erase_bar() -> None:
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr, flush=True)


def say(message: str) -> None:
    erase_bar()
    print(printable(f"hh: {message}"), file=sys.stderr, flush=True)


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Prints aligned columns. Use it for thousands of rows, where a `rich` table is too slow."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
