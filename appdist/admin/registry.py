"""The servers' folder: the database, and the provisioning pages. Both hold keys."""

import getpass
import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from appdist.admin.database import locked, open_database
from appdist.admin.fields import Fields, to_json
from appdist.admin.provisioning import Identity, page_file
from support.errors import InputError
from support.image_header import ImageHeader

SETTINGS_FORMAT = 4
_MAX_QUEUED = 1000
IN_SCOPE = "(units.serial = ?1 OR units.group_name = ?2) AND NOT is_revoked"
# The only interpreters that have field firmware and no cipher.
_UNENCRYPTED = ("3.1.2", "3.1.3", "3.1.4")


@dataclass(frozen=True)
class Image:
    board: str
    data: bytes
    compiler: str = ""
    debug: str = ""

    @property
    def interpreter(self) -> str:
        return ImageHeader.of(self.data).interpreter

    @property
    def seed(self) -> int:
        return ImageHeader.of(self.data).seed


@dataclass(frozen=True)
class Scope:
    """The target of a command: one unit or one group. Exactly one of the two fields is set."""

    serial: str | None = None
    group: str | None = None

    @property
    def values(self) -> tuple[str | None, str | None]:
        """The parameters ?1 and ?2 of the SQL condition `IN_SCOPE`."""
        return self.serial, self.group

    def __str__(self) -> str:
        return f"unit {self.serial}" if self.group is None else f"group {self.group}"


def check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,31}", name, re.ASCII):
        raise InputError(f"the {kind} {name!r} must be 1 to 32 letters, digits, '.', '_' and '-'")


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _serials(identities: Sequence[Identity]) -> list[str]:
    serials = [identity.serial for identity in identities]
    if len(set(serials)) < len(serials):
        raise InputError("a serial is given twice")
    return serials


def _user() -> str:
    try:
        name = getpass.getuser()
    except KeyError:  # The user may have no name, for example in a container.
        name = f"user {os.getuid()}"
    caller = os.environ.get("SUDO_USER")
    return f"{caller} as {name}" if caller else name


@dataclass(frozen=True)
class Registry:
    folder: Path
    connection: sqlite3.Connection

    def page_of(self, serial: str) -> Path:
        return page_file(self.folder, serial)

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.connection.execute(sql, values).fetchall()

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.connection:
            self.connection.execute("BEGIN IMMEDIATE")
            yield

    def record(self, what: str) -> None:
        """Adds an entry to the history. Call it in the transaction that makes the change."""
        self.rows("INSERT INTO changes (who, what) VALUES (?, ?)", _user(), what)

    def _is_enrolled(self, serial: str) -> bool:
        return bool(self.rows("SELECT 1 FROM units WHERE serial = ?", serial))

    def _change_unit(self, serial: str, columns: Mapping[str, object]) -> None:
        if not self._is_enrolled(serial):
            raise InputError(f"there is no unit {serial}")
        settings = ", ".join(f"{name} = ?" for name in columns)
        self.rows(f"UPDATE units SET {settings} WHERE serial = ?", *columns.values(), serial)

    def _replace_key(self, serial: str, secret: bytes, page: bytes | None) -> None:
        self._change_unit(serial, {"secret": secret, "page": page, "is_revoked": page is None})
        self.rows(
            "UPDATE units SET key_time = max(key_time + 1, unixepoch()) WHERE serial = ?", serial
        )

    def enrol(
        self, identities: Sequence[Identity], board: str, interpreter: str, group: str
    ) -> None:
        check_name("group", group)
        serials = _serials(identities)
        shared = board, interpreter, interpreter not in _UNENCRYPTED, group
        with self.changing():
            if taken := next(filter(self._is_enrolled, serials), None):
                raise InputError(f"{taken} is already enrolled; --renew gives it a new key")
            self.connection.executemany(
                "INSERT INTO units (serial, secret, page, board, interpreter, is_encrypted,"
                " group_name) VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(unit.serial, unit.secret, unit.page(), *shared) for unit in identities],
            )
            self.record(f"enrolled {' '.join(serials)} as {board} in group {group}")
        self.write_pages(serials)

    def renew(
        self,
        identities: Sequence[Identity],
        board: str | None = None,
        interpreter: str | None = None,
        group: str | None = None,
    ) -> None:
        """Gives units new keys, after which their old keys are refused.

        The board, interpreter and group change only if they are given.
        """
        if group is not None:
            check_name("group", group)
        serials = _serials(identities)
        asked = {"board": board, "interpreter": interpreter, "group_name": group}
        given = {column: value for column, value in asked.items() if value is not None}
        with self.changing():
            for identity in identities:
                self._replace_key(identity.serial, identity.secret, identity.page())
                # Different firmware has a different seed. Forget it until the unit reports it.
                self.rows(
                    "UPDATE units SET seed = NULL"
                    " WHERE serial = ? AND (board != ? OR interpreter != ?)",
                    identity.serial,
                    board,
                    interpreter,
                )
                if given:
                    self._change_unit(identity.serial, given)
                if interpreter:
                    is_encrypted = interpreter not in _UNENCRYPTED
                    self._change_unit(identity.serial, {"is_encrypted": is_encrypted})
            others = "".join(f", with {value}" for value in given.values())
            self.record(f"renewed the keys of {' '.join(serials)}{others}")
        self.write_pages(serials)

    def revoke(self, serials: Sequence[str]) -> None:
        """Replaces each unit's secret with a random one that nobody has. The history is kept."""
        with self.changing():
            for serial in serials:
                self._replace_key(serial, os.urandom(32), None)
            self.record(f"revoked {' '.join(serials)}")
        self.write_pages(serials)

    def move(self, serials: Sequence[str], group: str) -> None:
        check_name("group", group)
        with self.changing():
            for serial in serials:
                self._change_unit(serial, {"group_name": group})
            self.record(f"moved {' '.join(serials)} to group {group}")

    def identity_of(self, serial: str) -> Identity:
        self.units_in(Scope(serial))
        ((page,),) = self.rows("SELECT page FROM units WHERE serial = ?", serial)
        if page is None:
            raise InputError(f"the page of {serial} was not kept; enrol --renew makes another")
        return Identity.of_page(page)

    def write_pages(self, serials: Iterable[str]) -> None:
        """Writes the units' provisioning pages to files.

        The pages are read from the database under a lock, so the files match the server's keys even
        if several commands run at once.
        """
        with locked(self.folder):
            self.page_of("").parent.mkdir(mode=0o700, exist_ok=True)
            for serial in serials:
                path = self.page_of(serial)
                sql = "SELECT page, is_revoked FROM units WHERE serial = ?"
                ((page, is_revoked),) = self.rows(sql, serial)
                if is_revoked:
                    path.unlink(missing_ok=True)
                elif page:
                    draft = path.with_suffix(".draft")
                    with open(draft, "wb", opener=_open_private) as file:
                        file.write(page)
                    draft.replace(path)

    def register(self, application: str, images: Sequence[Image], labels: Mapping[int, str]) -> int:
        """Returns the number of the new build."""
        with self.changing():
            ((build, number),) = self.rows(
                "INSERT INTO builds (application, number, labels) SELECT ?1,"
                " coalesce(max(number), 0) + 1, ?2"
                " FROM builds WHERE application = ?1 RETURNING id, number",
                application,
                json.dumps(labels),
            )
            for image in images:
                self.rows(
                    "INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    *(build, image.board, image.interpreter, image.seed, image.compiler),
                    *(hashlib.sha256(image.data).digest(), image.data, image.debug),
                )
            self.record(f"published {application}@{number}")
        return int(number)

    def units_in(self, scope: Scope) -> list[sqlite3.Row]:
        """Returns the units in `scope` that are not revoked.

        Raises InputError if there are none.
        """
        columns = "id, serial, board, interpreter, is_encrypted"
        units = self.rows(f"SELECT {columns} FROM units WHERE {IN_SCOPE}", *scope.values)
        if not units:
            message = f"there is no {scope}"
            if self._is_enrolled(scope.serial or ""):
                message += ", or it is revoked"
            raise InputError(message)
        return units

    def _enqueue(self, unit: sqlite3.Row, format_number: int, fields: Fields) -> None:
        if self.rows("SELECT count(*) FROM queue WHERE unit = ?", unit["id"])[0][0] >= _MAX_QUEUED:
            raise InputError(f"{_MAX_QUEUED} messages are already waiting for {unit['serial']}")
        self.rows(
            "INSERT INTO queue (unit, format, fields) VALUES (?, ?, ?)",
            unit["id"],
            format_number,
            to_json(fields),
        )

    def send(self, scope: Scope, format_number: int, fields: Fields) -> None:
        with self.changing():
            for unit in self.units_in(scope):
                self._enqueue(unit, format_number, fields)
            self.record(f"queued a message of format {format_number} for {scope}")

    def configure(self, scope: Scope, fields: Fields) -> None:
        """A running application gets the new settings through its queue."""
        with self.changing():
            for unit in self.units_in(scope):
                self.rows(
                    "DELETE FROM queue WHERE unit = ? AND format = ?", unit["id"], SETTINGS_FORMAT
                )
                sql = "UPDATE units SET settings = ? WHERE id = ? RETURNING is_application"
                if self.rows(sql, to_json(fields), unit["id"])[0][0]:
                    self._enqueue(unit, SETTINGS_FORMAT, fields)
            self.record(f"configured {scope}")

    def units(self, after: str = "", limit: int = -1) -> list[sqlite3.Row]:
        """Returns the status of the units, without their keys, sorted by serial."""
        return self.rows(
            """SELECT units.id, serial, board, units.group_name, interpreter, contact, on_trial,
                 failure, failure_time, failures, crashes_in_a_row, refusal, settings, is_revoked,
                 is_unsure, is_encrypted, quota_until, assigned.name AS assigned,
                 builds.name AS running, failed = assigned.offer AS has_failed,
                 (SELECT name FROM builds WHERE id = assigned.instead_of) AS instead_of,
                 (SELECT labels FROM builds WHERE id = coalesce(run.build, assigned.build))
                   AS labels
               FROM units
               LEFT JOIN assigned ON assigned.unit = units.id
               LEFT JOIN assignments AS run ON run.offer = running
               LEFT JOIN builds ON builds.id = run.build
               WHERE serial > ? ORDER BY serial LIMIT ?""",
            after,
            limit,
        )


@contextmanager
def open_registry(folder: Path, create: bool = False) -> Iterator[Registry]:
    with open_database(folder, create) as connection:
        yield Registry(folder, connection)
