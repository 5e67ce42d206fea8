"""A cache of files and folders, each keyed by a digest of its inputs."""

import hashlib
import json
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_KINDS = ("bundles", "coverage", "headers", "histories", "runs", "suites", "trials")
_DAYS_KEPT = 30


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Cache:
    folder: Path

    def find(self, kind: str, key: str) -> Path | None:
        path = self.folder / kind / key
        if not path.exists():
            return None
        os.utime(path)
        return path

    def get(self, kind: str, key: str, make: Callable[[Path], object]) -> Path:
        """Returns an entry's path.

        If the entry is missing, `make` is called to create it at a temporary path, so a partial
        entry is never visible.
        """
        path = self.folder / kind / key
        if not self.find(kind, key):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                make(Path(scratch, key))
                if not path.exists():  # Another run may have made it meanwhile.
                    Path(scratch, key).rename(path)
        return path

    def remove_unused(self) -> None:
        """Deletes old entries. It scans at most once a day, since there may be many thousands."""
        stamp = self.folder / "tidied"
        if stamp.exists() and stamp.stat().st_mtime > time.time() - 86400:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        for path in (entry for kind in _KINDS for entry in (self.folder / kind).glob("*")):
            with suppress(FileNotFoundError):  # Another run removed it first.
                if path.stat().st_mtime < time.time() - _DAYS_KEPT * 86400:
                    # Rename it first, so that a partly deleted entry is never visible.
                    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                        path.rename(Path(scratch, path.name))
