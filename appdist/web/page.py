"""The page that shows the roll-outs, the units and their latest measurements."""

import json
import sqlite3
from collections import defaultdict
from pathlib import Path

from appdist.admin import rollouts
from appdist.admin.fields import from_json
from appdist.admin.registry import Registry, open_registry
from appdist.admin.status import format_time, last_failure, state_of
from support.pages import templates_in
from support.plot import Plot

_TEMPLATES = templates_in(Path(__file__).parent / "templates")
_UNITS_ON_A_PAGE = 50
_POINTS = 100
_MAX_FIELDS = 8


def _readings(registry: Registry, unit: sqlite3.Row) -> tuple[list[Plot], dict[str, str]]:
    """Returns a plot of each integer field, and the latest value of each text field."""
    labels = json.loads(unit["labels"] or "{}")
    series, texts = defaultdict(list), {}
    sql = (
        "SELECT coalesce(taken, received), format, fields FROM measurements"
        " WHERE unit = ? ORDER BY id DESC LIMIT ?"
    )
    for taken, format_number, fields in reversed(registry.rows(sql, unit["id"], _POINTS)):
        for key, value in from_json(fields).items():
            label = labels.get(str(key), f"field {key}")
            name = f"{label} (format {format_number})"
            if isinstance(value, int):
                series[name].append((taken, value))
            else:
                texts[name] = value[:80].decode(errors="backslashreplace")
    plots = [Plot(name, values) for name, values in series.items()]
    return plots[:_MAX_FIELDS], dict(list(texts.items())[:_MAX_FIELDS])


def page_of(folder: Path, after: str = "") -> str:
    with open_registry(folder) as registry:
        units = registry.units(after, _UNITS_ON_A_PAGE + 1)
        shown = units[:_UNITS_ON_A_PAGE]
        return _TEMPLATES.get_template("units.html").render(
            rollouts=rollouts.current(registry),
            unencrypted=registry.rows(
                "SELECT count(*) FROM units WHERE NOT is_encrypted AND NOT is_revoked"
            )[0][0],
            units=[(unit, state_of(unit), *_readings(registry, unit)) for unit in shown],
            versions=registry.rows("SELECT interpreter, count(*) FROM units GROUP BY 1 ORDER BY 1"),
            next_page=shown[-1]["serial"] if len(units) > len(shown) else "",
            format_time=format_time,
            last_failure=last_failure,
        )
