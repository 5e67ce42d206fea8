import json

import pytest

from appdist.admin.fields import to_json
from appdist.admin.measurements import CSV_HEADINGS, batches, next_batch
from appdist.admin.provisioning import Identity
from appdist.admin.registry import open_registry


@pytest.fixture
def registry(tmp_path):
    with open_registry(tmp_path, create=True) as registry:
        registry.enrol([Identity("a", "console")], "microbit", "3.1.5", "g")
        registry.register("app", [], {1: "fill", 2: "=state", 3: "twice", 4: "twice", 5: "6"})
        yield registry


def store(registry, fields, received=60):
    registry.rows(
        "INSERT INTO measurements (unit, build, taken, received, is_encrypted, format, fields)"
        " VALUES (1, 1, 0, ?, 1, 16, ?)",
        received,
        to_json(fields),
    )
    (last,) = next_batch(registry, registry.rows("SELECT last_insert_rowid() - 1")[0][0])
    return last


def test_json_names_every_field_once(registry):
    shown = json.loads(store(registry, {1: 4, 2: b"a\xff", 3: 1, 4: 2, 5: 3, 6: 4}).as_json())
    assert shown.pop("fields")["2"] == {"text": "a\\xff", "hex": "61ff"}
    assert shown.pop("values") == {
        "fill": 4,
        "=state": "a\\xff",
        "twice (3)": 1,
        "twice (4)": 2,
        "6 (5)": 3,
        "6": 4,
    }
    assert shown == {
        "id": 1,
        "serial": "a",
        "build": "app@1",
        "format": 16,
        "taken": "1970-01-01T00:00:00Z",
        "received": "1970-01-01T00:01:00Z",
        "encrypted": True,
    }


def test_csv_holds_no_formula_and_keeps_negative_numbers(registry):
    rows = store(registry, {1: -4, 2: b" =1", 9: b"\r", 10: b"a;=1"}).as_csv_rows()
    assert [row[-4:] for row in rows] == [
        [1, "fill", -4, ""],
        [2, "'=state", "' =1", "20 3d 31"],
        [9, "", "\\r", "0d"],
        [10, "", "a;'=1", "61 3b 3d 31"],
    ]
    assert [len(row) for row in store(registry, {}).as_csv_rows()] == [len(CSV_HEADINGS)]


def test_reading_starts_after_an_id_or_at_a_time(registry):
    with registry.changing():
        for second in range(1, 1202):
            store(registry, {}, second)

    def ids(after, time):
        return [item.id for batch in batches(registry, after, time, False) for item in batch]

    assert ids(0, 0) == list(range(1, 1202))
    assert (ids(1199, 0), ids(0, 1200), ids(1201, 0)) == ([1200, 1201], [1200, 1201], [])
