"""Who may use a unit: a lock that the kernel holds, and marks that people or a failed recovery set.

All users of the machine share one folder for both, so any of them can free a unit.
"""

import fcntl
import getpass
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hil.rig.database import open_database
from hil.rig.errors import UnavailableError
from hil.rig.model import Unit

_SCHEMA = """CREATE TABLE IF NOT EXISTS marks (
  unit TEXT, kind TEXT, user TEXT, since REAL, until REAL, reason TEXT,
  PRIMARY KEY (unit, kind));"""
OFFLINE, RESERVED = "offline", "reserved"


def clock_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


@dataclass(frozen=True)
class Mark:
    kind: str
    user: str
    since: float
    until: float | None
    reason: str

    def __str__(self) -> str:
        when = (
            f"until {clock_time(self.until)}" if self.until else f"since {clock_time(self.since)}"
        )
        text = f"{self.kind} by {self.user} {when}"
        return f"{text}: {self.reason}" if self.reason else text


@dataclass(frozen=True)
class UnitLocks:
    folder: Path

    def _open_shared(self, name: str) -> int:
        with suppress(FileExistsError):
            self.folder.mkdir(parents=True)
            self.folder.chmod(0o1777)
        flags = os.O_RDWR | os.O_NOFOLLOW
        try:
            descriptor = os.open(self.folder / name, flags | os.O_CREAT | os.O_EXCL)
        except FileExistsError:
            return os.open(self.folder / name, flags)
        os.fchmod(descriptor, 0o666)
        return descriptor

    def _database(self) -> AbstractContextManager[sqlite3.Connection]:
        path = self.folder / "marks.sqlite"
        # Open the file only to create it. Closing any descriptor of it would drop the locks of
        # this process's other connections.
        if not path.exists():
            os.close(self._open_shared(path.name))
        return open_database(path, _SCHEMA, 1)

    def marks(self, unit: Unit) -> list[Mark]:
        query = """SELECT kind, user, since, until, reason FROM marks
                   WHERE unit = ? AND (until IS NULL OR until > ?) ORDER BY kind"""
        with self._database() as database:
            return [Mark(*row) for row in database.execute(query, (unit.key, time.time()))]

    def mark(self, unit: Unit, kind: str, reason: str, seconds: float | None = None) -> None:
        now = time.time()
        row = (unit.key, kind, getpass.getuser(), now, seconds and now + seconds, reason)
        with self._database() as database, database:
            database.execute("REPLACE INTO marks VALUES (?, ?, ?, ?, ?, ?)", row)

    def unmark(self, unit: Unit, kind: str) -> None:
        with self._database() as database, database:
            database.execute("DELETE FROM marks WHERE unit = ? AND kind = ?", (unit.key, kind))

    def check_free(self, unit: Unit, in_person: bool = False, ignoring: str = "") -> None:
        """A person may use a unit that they reserved. A run may not, whoever starts it."""
        for mark in self.marks(unit):
            is_own = in_person and mark.kind == RESERVED and mark.user == getpass.getuser()
            if not is_own and mark.kind != ignoring:
                command = "online" if mark.kind == OFFLINE else "unreserve"
                raise UnavailableError(f"{mark} (./hh hil {command} {unit.id} ends that)")

    def holder(self, unit: Unit) -> str:
        """Describes the process that holds the unit's lock. Empty if none does."""
        with open(self._open_shared(f"{unit.key}.lock"), "rb") as file:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return ""
            try:
                user, pid, since = json.loads(file.read(4096))
                return f"held by {user} (pid {pid}) for {time.time() - since:.0f} s"
            except (ValueError, TypeError):
                return "held by a process that has just taken it"

    @contextmanager
    def hold(
        self, unit: Unit, seconds: float, is_wanted: Callable[[], bool] = lambda: True
    ) -> Iterator[int]:
        """Locks the unit, and yields the lock's descriptor.

        If this process is killed, the lock lasts until every child that inherited the descriptor
        has ended.
        """
        deadline = time.monotonic() + seconds
        with open(self._open_shared(f"{unit.key}.lock"), "r+b", buffering=0) as file:
            while True:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                if time.monotonic() > deadline or not is_wanted():
                    raise UnavailableError(self.holder(unit) or "held by another process")
                time.sleep(0.1)
            file.truncate(0)
            file.write(json.dumps([getpass.getuser(), os.getpid(), time.time()]).encode())
            try:
                yield file.fileno()
            finally:
                fcntl.flock(file, fcntl.LOCK_UN)
