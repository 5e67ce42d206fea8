"""Tables for the terminal. Text from boards and users is never read as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from support.text import printable


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(*heads, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def verdict_text(text: str, is_green: bool) -> Text:
    return Text(text, style="green" if is_green else "bold red")
