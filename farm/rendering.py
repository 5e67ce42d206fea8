"""Pages and terminal tables. Text from boards and users stays text in both."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from hil.results import Result
from support.pages import templates_in
from support.text import printable

_TEMPLATES = templates_in(Path(__file__).parent / "templates")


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


def marked(text: str, is_well: bool) -> Text:
    return Text(text, style="green" if is_well else "bold red")
