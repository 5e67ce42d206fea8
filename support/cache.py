"""Things that are made once and found again by what they were made from."""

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
        """Calls `make` with a path to create, if need be. A half-made entry is never found."""
        path = self.folder / kind / key
        if not self.find(kind, key):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                make(Path(scratch, key))
                if not path.exists():  # Another run may have made it meanwhile.
                    Path(scratch, key).rename(path)
        return path

    def remove_unused(self) -> None:
        """Looks at most once a day, since there may be many thousands of entries."""
        stamp = self.folder / "tidied"
        if stamp.exists() and stamp.stat().st_mtime > time.time() - 86400:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        for path in (it for kind in _KINDS for it in (self.folder / kind).glob("*")):
            with suppress(FileNotFoundError):  # Another run was quicker.
                if path.stat().st_mtime < time.time() - _DAYS_KEPT * 86400:
                    # Renamed first, so that half of an entry is never found.
                    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                        path.rename(Path(scratch, path.name))
