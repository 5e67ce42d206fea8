"""Reads the stored measurements in the order of their ids, as JSON or as rows for a spreadsheet."""

import json
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from appdist.admin.fields import from_json
from appdist.admin.registry import Registry
from appdist.admin.status import format_time
from support.text import printable

CSV_HEADINGS = [
    *("id", "serial", "build", "format", "taken", "received", "encrypted"),
    *("field", "label", "value", "hex"),
]
POLL_SECONDS = 0.2
_BATCH_SIZE = 500
# A spreadsheet that splits at semicolons or tabs starts a new cell there, even inside quotes.
_FORMULA_START = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@])")


@lru_cache
def _labels(stored: str | None) -> Mapping[int, str]:
    """Returns the label of each field.

    A label that is repeated or all digits is ambiguous, so the field's number is appended to it.
    """
    labels: dict[str, str] = json.loads(stored or "{}")
    uses = Counter(labels.values())
    return {
        int(field): label if uses[label] == 1 and not label.isdigit() else f"{label} ({field})"
        for field, label in labels.items()
    }


def _text(value: bytes) -> str:
    return value.decode(errors="backslashreplace")


def _cell(text: str) -> str:
    """Escapes the text so that a spreadsheet shows it and does not evaluate it as a formula."""
    return _FORMULA_START.sub(r"\1'", printable(text))


@dataclass(frozen=True)
class Measurement:
    row: sqlite3.Row

    @property
    def id(self) -> int:
        return int(self.row["id"])

    def _origin(self) -> dict[str, object]:
        taken = self.row["taken"]
        return {
            **{column: self.row[column] for column in ("id", "serial", "build", "format")},
            "taken": None if taken is None else format_time(taken),
            "received": format_time(self.row["received"]),
            "encrypted": bool(self.row["is_encrypted"]),
        }

    def as_json(self) -> str:
        labels = _labels(self.row["labels"])
        fields: dict[int, object] = {}
        values: dict[str, int | str] = {}
        for field, value in from_json(self.row["fields"]).items():
            name = labels.get(field, str(field))
            if isinstance(value, int):
                fields[field] = values[name] = value
            else:
                values[name] = _text(value)
                fields[field] = {"text": values[name], "hex": value.hex()}
        return json.dumps(self._origin() | {"values": values, "fields": fields})

    def as_csv_rows(self) -> list[list[object]]:
        """Returns one row for each field. A measurement with no fields still gets a row."""
        labels, origin = _labels(self.row["labels"]), list(self._origin().values())
        rows: list[list[object]] = []
        for field, value in from_json(self.row["fields"]).items():
            cells = (value, "") if isinstance(value, int) else (_cell(_text(value)), value.hex(" "))
            rows.append([*origin, field, _cell(labels.get(field, "")), *cells])
        return rows or [[*origin, "", "", "", ""]]


def next_batch(registry: Registry, after: int, received_from: int = 0) -> list[Measurement]:
    """Returns the next measurements after the id `after`.

    Batches are small, so that a slow reader holds no transaction open.
    """
    rows = registry.rows(
        "SELECT measurements.id, serial, name AS build, format, taken, received,"
        " measurements.is_encrypted, fields, labels FROM measurements"
        " JOIN units ON units.id = unit LEFT JOIN builds ON builds.id = measurements.build"
        " WHERE measurements.id > ? AND received >= ? ORDER BY measurements.id LIMIT ?",
        *(after, received_from, _BATCH_SIZE),
    )
    return list(map(Measurement, rows))


def batches(
    registry: Registry, after: int, received_from: int, follows: bool
) -> Iterator[list[Measurement]]:
    while True:
        ((newest,),) = registry.rows("SELECT coalesce(max(id), 0) FROM measurements")
        if batch := next_batch(registry, after, received_from):
            after = batch[-1].id
            yield batch
        elif follows:
            after = max(after, newest)
            time.sleep(POLL_SECONDS)
        else:
            return
