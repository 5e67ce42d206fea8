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
from hil.errors import InputError

SETTINGS_FORMAT = 4
_MOST_QUEUED = 1000
_IN_SCOPE = "(units.serial = ?1 OR units.group_name = ?2) AND NOT is_revoked"


@dataclass(frozen=True)
class Image:
    board: str
    data: bytes
    compiler: str = ""
    debug: str = ""


@dataclass(frozen=True)
class Scope:
    """Exactly one of the two."""

    serial: str | None = None
    group: str | None = None

    @property
    def values(self) -> tuple[str | None, str | None]:
        """For `_IN_SCOPE`."""
        return self.serial, self.group

    def __str__(self) -> str:
        return f"unit {self.serial}" if self.group is None else f"group {self.group}"


def check_name(kind: str, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,31}", name, re.ASCII):
        raise InputError(f"the {kind} {name!r} must be 1 to 32 letters, digits, '.', '_' and '-'")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _serials(identities: Sequence[Identity]) -> list[str]:
    serials = [identity.serial for identity in identities]
    if len(set(serials)) < len(serials):
        raise InputError("a serial is given twice")
    return serials


def _user() -> str:
    try:
        return getpass.getuser()
    except KeyError:  # As in a container whose user has no name.
        return f"user {os.getuid()}"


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
        """Call it in the transaction that makes the change."""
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
        with self.changing():
            if taken := next(filter(self._is_enrolled, serials), None):
                raise InputError(f"{taken} is already enrolled; --renew gives it a new key")
            self.connection.executemany(
                "INSERT INTO units (serial, secret, page, board, interpreter, group_name)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                [(it.serial, it.secret, it.page(), board, interpreter, group) for it in identities],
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
        """The old keys are refused from then on. Of the rest, only what is given changes."""
        if group is not None:
            check_name("group", group)
        serials = _serials(identities)
        asked = {"board": board, "interpreter": interpreter, "group_name": group}
        given = {column: value for column, value in asked.items() if value is not None}
        with self.changing():
            for identity in identities:
                self._replace_key(identity.serial, identity.secret, identity.page())
                # Other firmware has another seed, which the unit will tell.
                self.rows(
                    "UPDATE units SET seed = NULL"
                    " WHERE serial = ? AND (board != ? OR interpreter != ?)",
                    identity.serial,
                    board,
                    interpreter,
                )
                if given:
                    self._change_unit(identity.serial, given)
            others = "".join(f", with {it}" for it in given.values())
            self.record(f"renewed the keys of {' '.join(serials)}{others}")
        self.write_pages(serials)

    def revoke(self, serials: Sequence[str]) -> None:
        """Each gets a secret that nobody has, and keeps its history."""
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

    def write_pages(self, serials: Iterable[str]) -> None:
        """From the database, so that even commands at once leave the keys that the server has."""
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
                    with open(draft, "wb", opener=_private) as file:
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
            for it in images:
                version = ".".join(
                    str(int.from_bytes(it.data[at : at + 2], "little")) for at in (16, 18, 20)
                )
                seed, sha256 = (
                    int.from_bytes(it.data[12:16], "little"),
                    hashlib.sha256(it.data).digest(),
                )
                row = (build, it.board, version, seed, it.compiler, sha256, it.data, it.debug)
                self.rows("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self.record(f"published {application}@{number}")
        return int(number)

    def units_in(self, scope: Scope) -> list[sqlite3.Row]:
        """Those that are not revoked."""
        units = self.rows(f"SELECT id, serial FROM units WHERE {_IN_SCOPE}", *scope.values)
        if not units:
            raise InputError(
                f"there is no {scope}"
                + ", or it is revoked" * self._is_enrolled(scope.serial or "")
            )
        return units

    def _has_mostly_failed(self, build: int, scope: Scope | None) -> bool:
        """On at least half of the units that have tried it. With no scope, in the whole fleet."""
        sql = (
            "SELECT avg(outcomes.failed >= healthy) >= 0.5 FROM outcomes JOIN units ON id = unit"
            " WHERE build = ?3 AND max(healthy, outcomes.failed) > 0"
        )
        if scope:
            sql += f" AND {_IN_SCOPE}"
        return bool(self.rows(sql, *(scope or Scope()).values, build)[0][0])

    def _add_assignment(self, scope: Scope, build: int, trial_seconds: int) -> tuple[int, str]:
        """Returns its id, and the build's name."""
        unit = self.units_in(scope)[0]["id"] if scope.group is None else None
        ((assignment,),) = self.rows(
            "INSERT INTO assignments (unit, group_name, build, trial_seconds)"
            " VALUES (?, ?, ?, ?) RETURNING id",
            *(unit, scope.group, build, trial_seconds),
        )
        return assignment, self.rows("SELECT name FROM builds WHERE id = ?", build)[0][0]

    def assign(self, name: str, scope: Scope, trial_seconds: int = 600) -> str:
        """`name` is APPLICATION or APPLICATION@NUMBER. Returns it with the number."""
        with self.changing():
            self.units_in(scope)
            sql = "SELECT id FROM builds WHERE ? IN (application, name) ORDER BY id DESC"
            builds = [build for (build,) in self.rows(sql, name)]
            if not builds:
                raise InputError(f"{name!r} has not been published")
            for build in builds:
                is_bad = any(self._has_mostly_failed(build, where) for where in (scope, None))
                if "@" in name or not is_bad:
                    _, name = self._add_assignment(scope, build, trial_seconds)
                    self.record(f"assigned {name} to {scope}")
                    return name
        raise InputError(f"every build of {name} is known to fail; to try one again, give {name}@N")

    def _assigned_build(self, scope: Scope) -> int:
        of_group = "SELECT build FROM assignments WHERE group_name = ? ORDER BY id DESC LIMIT 1"
        of_unit = "SELECT build FROM assigned JOIN units ON id = unit WHERE serial = ?"
        if not (found := self.rows(of_group, scope.group) + self.rows(of_unit, scope.serial)):
            raise InputError(f"{scope} has no assignment")
        return int(found[0][0])

    def roll_back(self, scope: Scope) -> str:
        """To the last other build that was healthy there, and has not been rolled back since."""
        with self.changing():
            self.units_in(scope)
            current = self._assigned_build(scope)
            candidates = self.rows(
                "SELECT build, trial_seconds, max(assignment) FROM proven JOIN units ON id = unit"
                f" WHERE {_IN_SCOPE} AND build != ?3 GROUP BY build ORDER BY 3 DESC",
                *scope.values,
                current,
            )
            for build, trial_seconds, _ in candidates:
                if not self._has_mostly_failed(build, scope):
                    assignment, name = self._add_assignment(scope, build, trial_seconds)
                    self.rows(
                        "INSERT INTO outcomes (unit, build, rolled_back)"
                        f" SELECT id, ?3, ?4 FROM units WHERE {_IN_SCOPE}"
                        " ON CONFLICT DO UPDATE SET rolled_back = ?4",
                        *(*scope.values, current, assignment),
                    )
                    self.record(f"rolled {scope} back to {name}")
                    return name
        raise InputError(f"no other build has been healthy on {scope}; assign one by its number")

    def lacking_an_image(self, scope: Scope) -> list[str]:
        sql = "SELECT serial FROM units JOIN assigned ON unit = id WHERE image IS NULL"
        return [serial for (serial,) in self.rows(f"{sql} AND {_IN_SCOPE}", *scope.values)]

    def _enqueue(self, unit: sqlite3.Row, format_number: int, fields: Fields) -> None:
        if self.rows("SELECT count(*) FROM queue WHERE unit = ?", unit["id"])[0][0] >= _MOST_QUEUED:
            raise InputError(f"{_MOST_QUEUED} messages are already waiting for {unit['serial']}")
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

    def units(self, after: str = "", most: int = -1) -> list[sqlite3.Row]:
        """All but their keys, by serial."""
        return self.rows(
            """SELECT units.id, serial, board, units.group_name, interpreter, contact, on_trial,
                 failure, failure_time, failures, crashes_in_a_row, refusal, settings, is_revoked,
                 is_unsure, quota_until, assigned.name AS assigned, builds.name AS running,
                 failed = assigned.offer AS has_failed,
                 (SELECT name FROM builds WHERE id = assigned.instead_of) AS instead_of,
                 (SELECT labels FROM builds WHERE id = coalesce(run.build, assigned.build))
                   AS labels
               FROM units
               LEFT JOIN assigned ON assigned.unit = units.id
               LEFT JOIN assignments AS run ON run.offer = running
               LEFT JOIN builds ON builds.id = run.build
               WHERE serial > ? ORDER BY serial LIMIT ?""",
            after,
            most,
        )


@contextmanager
def open_registry(folder: Path, create: bool = False) -> Iterator[Registry]:
    with open_database(folder, create) as connection:
        yield Registry(folder, connection)
