"""Opens a versioned SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from support.errors import InputError, ToolError


@contextmanager
def open_database(path: Path, schema: str, version: int) -> Iterator[sqlite3.Connection]:
    """`schema` must be harmless to run twice, since two processes may both find the file new."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.row_factory = sqlite3.Row
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise InputError(f"{path} has format {found}, which needs a newer Hedgehog")
            if found == 0:
                database.executescript(
                    f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;"
                )
            yield database
    except sqlite3.DatabaseError as error:
        raise ToolError(f"{path}: {error}") from error
