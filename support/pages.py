"""Renders templates, and escapes any text that comes from boards and users."""

import json
from functools import cache
from pathlib import Path

import jinja2

from support.text import printable


def _as_shown(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def templates_in(folder: Path) -> jinja2.Environment:
    """Loads the templates in `folder`. They may extend `page.html`, which has the shared style."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).parent / "templates"]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        finalize=_as_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def write_page(path: Path, templates: Path, **values: object) -> None:
    """Renders the template in the folder `templates` that has the same name as the file."""
    template = templates_in(templates).get_template(path.name)
    path.write_text(template.render(values), encoding="utf-8")


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content) + "\n")
