"""Pages and terminal tables. Text from boards and users stays text in both."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hil.results import Result
from hil.text import printable


def _as_shown(value: object) -> object:
    return printable(value) if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    finalize=_as_shown,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write_page(path: Path, **values: object) -> None:
    """From the template that has the file's name."""
    path.write_text(render(path.name, **values), encoding="utf-8")


def hardware_statement(results: Iterable[Result]) -> str:
    units = sorted({it.unit for it in results if it.unit and not it.emulated})
    return (
        f"Physical units that took part: {', '.join(units)}."
        if units
        else "No physical board took part."
    )


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content) + "\n")


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    table = Table(*heads, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(it)) if isinstance(it, str) else it for it in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """For thousands of rows, over which `print_table` would take many seconds."""
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def marked(text: str, is_well: bool) -> Text:
    return Text(text, style="green" if is_well else "bold red")
