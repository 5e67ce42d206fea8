"""Copies the fleet to one file and back. Both are safe while the server runs."""

import hashlib
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from appdist.admin.database import check_format, database_in, format_of
from appdist.admin.registry import SETTINGS_FORMAT, Registry, open_registry
from support.errors import InputError, ToolError

# The tables to restore. Each table's foreign keys refer only to tables earlier in the list.
_RESTORED_TABLES = [
    "fleet",
    "units",
    "builds",
    "images",
    "assignments",
    "rollouts",
    "admitted",
    "outcomes",
    "measurements",
]
# The columns of `units` that a restore takes from the backup. The others keep their live values.
_RESTORED_UNIT_COLUMNS = {"id", "serial", "group_name", "settings"}


def _copy(source: sqlite3.Connection, path: Path) -> None:
    path.touch(0o600)
    with closing(sqlite3.connect(path)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # The copy then needs no write-ahead log.


def _read_only(path: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def _check_integrity(connection: sqlite3.Connection) -> None:
    """Raises DatabaseError if the database is damaged.

    It reads only tables that every format has.
    """
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict)
    connection.execute("SELECT 1 FROM units, builds, assignments, measurements, queue LIMIT 0")
    for data, sha256 in connection.execute("SELECT bytes, sha256 FROM images"):
        if hashlib.sha256(data).digest() != sha256:
            raise sqlite3.DatabaseError("an image does not match its checksum")


def _may_be_replaced(path: Path, registry: Registry) -> bool:
    """Whether `path` is an empty file or an earlier backup of this same fleet.

    If a fleet is lost and started afresh, the new fleet must not overwrite the old one's last
    backup.
    """
    if not path.is_file():
        return False
    if path.stat().st_size == 0:
        return True
    try:
        with _read_only(path) as other:
            is_in_service = other.execute("PRAGMA journal_mode").fetchone() == ("wal",)
            (identity,) = other.execute("SELECT identity FROM fleet").fetchone()
    except sqlite3.DatabaseError:
        return False
    return not is_in_service and bool(
        registry.rows("SELECT 1 FROM main.fleet WHERE identity = ?", identity)
    )


def back_up(registry: Registry, path: Path) -> None:
    """Writes a backup to `path`.

    An earlier backup there stays until the new one is complete and checked.
    """
    path = path.resolve()
    if str(path).startswith(str(database_in(registry.folder.resolve()))):
        raise InputError(f"SQLite keeps the fleet itself under such names as {path.name}")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent}")
    if path.exists() and not _may_be_replaced(path, registry):
        raise InputError(f"will not overwrite {path}, which is not a backup of this fleet")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, "backup")
        _copy(registry.connection, draft)
        try:
            with _read_only(draft) as copy:
                _check_integrity(copy)
        except sqlite3.DatabaseError as error:
            raise ToolError(f"the fleet is damaged, so {path} was not written: {error}") from error
        draft.replace(path)
    descriptor = os.open(path.parent, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def _unpack(path: Path, folder: Path) -> None:
    """Copies the backup at `path` into `folder`, and migrates the copy to the current format."""
    try:
        path.open("rb").close()  # SQLite's own error would not say why a file is unreadable.
        with _read_only(path) as source:
            check_format(path, found := format_of(source))
            if not (found and source.execute("SELECT 1 FROM units").fetchone()):
                raise InputError(f"{path} holds no unit; was it copied while the server ran?")
            _check_integrity(source)
            _copy(source, database_in(folder))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged, or is not a backup of a fleet: {error}") from error
    with open_registry(folder):  # Opening the database migrates it.
        pass


def _columns(registry: Registry, table: str) -> list[str]:
    return [row["name"] for row in registry.rows("SELECT name FROM pragma_table_info(?)", table)]


def _keep_units(registry: Registry) -> None:
    """Keeps each unit's newest key and last status, and keeps units enrolled since the backup.

    A restore does not change the units in the field, so these facts still hold.
    """
    columns = _columns(registry, "units")
    kept = ", ".join(
        f"{name} = present.{name}" for name in columns if name not in _RESTORED_UNIT_COLUMNS
    )
    registry.rows("UPDATE main.units SET is_unsure = contact IS NOT NULL")
    registry.rows(
        f"UPDATE main.units SET {kept} FROM present"
        " WHERE present.serial = units.serial AND present.key_time >= units.key_time"
    )
    # Mark units whose settings may differ as unsure. They restart, and so fetch the settings.
    registry.rows(
        "UPDATE main.units SET is_unsure = 1 FROM present WHERE present.serial = units.serial"
        " AND present.is_application AND (present.settings != units.settings"
        " OR present.serial IN (SELECT serial FROM present_queue WHERE format = ?))",
        SETTINGS_FORMAT,
    )
    others = ", ".join(name for name in columns if name != "id")
    registry.rows(
        f"INSERT INTO main.units (id, {others})"
        f" SELECT iif(id IN (SELECT id FROM backup.units), NULL, id) AS free_id, {others}"
        " FROM present WHERE serial NOT IN (SELECT serial FROM backup.units)"
        " ORDER BY free_id NULLS LAST"
    )


def _merge_queues(registry: Registry) -> None:
    """Merges the live message queue with the backup's.

    A message keeps its id if the id is free, so that a later restore does not queue it twice.
    """
    registry.rows(
        "INSERT INTO main.queue SELECT waiting.id, units.id, format, fields, number"
        " FROM present_queue AS waiting JOIN main.units USING (serial) WHERE format != ?",
        SETTINGS_FORMAT,
    )
    registry.rows(
        "INSERT INTO main.queue (id, unit, format, fields)"
        " SELECT iif(id IN (SELECT id FROM main.queue), NULL, id) AS free_id, unit, format, fields"
        " FROM backup.queue WHERE (id, unit, format, fields) NOT IN"
        " (SELECT id, unit, format, fields FROM main.queue) ORDER BY free_id NULLS LAST, id"
    )


def _keep_failures(registry: Registry) -> None:
    """Keeps the live record of failures, for the builds that are also in the backup."""
    registry.rows(
        "INSERT INTO main.outcomes (unit, build, failed)"
        " SELECT units.id, builds.id, present_failures.failed FROM present_failures"
        " JOIN main.units USING (serial) JOIN main.builds USING (name, published) WHERE true"
        " ON CONFLICT DO UPDATE SET failed = max(failed, healthy, excluded.failed)"
    )


def _keep_offers(registry: Registry) -> None:
    """Keeps the offers made since the backup, as assignments that cover no unit.

    A unit names what it runs by its offer. It may stay on such a build, if the one that the backup
    assigns fails on it.
    """
    registry.rows(
        "INSERT INTO main.assignments (offer, build, trial_seconds)"
        " SELECT offer, builds.id, trial_seconds FROM present_offers"
        " JOIN main.builds USING (name, published)"
        " WHERE offer NOT IN (SELECT offer FROM main.assignments) ORDER BY present_offers.id"
    )


def _replace(registry: Registry) -> None:
    registry.rows("CREATE TEMP TABLE present AS SELECT * FROM main.units")
    registry.rows(
        "CREATE TEMP TABLE present_queue AS SELECT queue.id, serial, format, fields, number"
        " FROM main.queue JOIN main.units ON units.id = unit"
    )
    registry.rows(
        "CREATE TEMP TABLE present_failures AS SELECT serial, name, published, outcomes.failed"
        " FROM main.outcomes JOIN main.units ON units.id = unit"
        " JOIN main.builds ON builds.id = build WHERE outcomes.failed >= max(healthy, 1)"
    )
    registry.rows(
        "CREATE TEMP TABLE present_offers AS SELECT assignments.id, offer, trial_seconds, name,"
        " published FROM main.assignments JOIN main.builds ON builds.id = build"
    )
    for table in ["queue", *reversed(_RESTORED_TABLES)]:
        registry.rows(f"DELETE FROM main.{table}")
    for table in _RESTORED_TABLES:
        columns = ", ".join(_columns(registry, table))
        registry.rows(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM backup.{table}")
    registry.rows(
        "INSERT INTO main.changes (time, who, what) SELECT time, who, what FROM backup.changes"
        " WHERE (time, who, what) NOT IN (SELECT time, who, what FROM main.changes) ORDER BY id"
    )
    _keep_units(registry)
    _keep_offers(registry)
    _keep_failures(registry)
    _merge_queues(registry)
    registry.rows("INSERT OR IGNORE INTO main.forwarded SELECT * FROM backup.forwarded")
    # Pause running roll-outs, because they may have been halted or rolled back since the backup.
    registry.rows("UPDATE main.rollouts SET state = 'paused' WHERE state = 'running'")


def _skip_lost_ids(registry: Registry) -> None:
    """Makes new measurement ids start above any id that the lost database gave out.

    Other systems may have read measurements that the backup lacks, and their ids are unknown. No
    server stores 100,000 a second, so the time in units of 10 microseconds is above all of them.
    That number has 15 digits, which is as many as a spreadsheet keeps.
    """
    registry.rows("DELETE FROM main.sqlite_sequence WHERE name = 'measurements'")
    registry.rows(
        "INSERT INTO main.sqlite_sequence VALUES ('measurements', ?)", time.time_ns() // 10_000
    )


def _back_up_before_restore(registry: Registry, path: Path) -> Path | None:
    if not registry.rows("SELECT 1 FROM main.units LIMIT 1"):
        return None
    if not registry.rows("SELECT 1 FROM main.fleet JOIN backup.fleet USING (identity)"):
        raise InputError(
            f"{path} is not a backup of the fleet in {registry.folder}; "
            "restore it into a new folder"
        )
    kept = registry.folder / f"before-restore-{time.time_ns()}.sqlite"
    # This copy is not checked, since damage may be the reason for the restore. It needs a second
    # connection, because SQLite cannot copy from a connection that is writing.
    with _read_only(database_in(registry.folder)) as reader:
        _copy(reader, kept)
    return kept


def restore(folder: Path, path: Path) -> Path | None:
    """Restores the backup at `path` into the fleet in `folder`.

    If the fleet had any units, it is backed up first, and the path of that backup is returned.
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        _unpack(path, Path(scratch))
        with open_registry(folder, create=True) as registry:
            registry.rows("ATTACH ? AS backup", str(database_in(Path(scratch))))
            with registry.changing():
                kept = _back_up_before_restore(registry, path)
                _replace(registry)
                if kept is None:
                    _skip_lost_ids(registry)
                registry.record(f"restored {path}")
            registry.write_pages([row["serial"] for row in registry.units()])
    return kept
