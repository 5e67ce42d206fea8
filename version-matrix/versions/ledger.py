"""The release ledger: one JSON object a line, only ever appended to."""

import json
import re
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from support.errors import InputError
from versions.number import Version
from versions.system import Toolchains

LEDGER = Path("version-matrix/ledger.jsonl")
_FORMAT = 1


@dataclass(frozen=True)
class Release:
    version: Version
    commit: str
    date: str
    tools: list[str]
    firmware: dict[str, str]
    """The SHA-256 of each firmware file."""
    boards: dict[str, str]
    """How each board was tested: `physical`, `emulated`, `native` or `never`. May be empty."""
    toolchains: Toolchains = field(default_factory=dict)
    """The toolchains that built the release. Empty if the entry does not record them."""
    retired: bool = False
    withdrawn: str = ""
    """Why the release was withdrawn. Empty if it was not."""


def _apply(event: dict[str, Any], releases: dict[Version, Release]) -> None:
    kind, version = event["event"], Version.parse(event["version"])
    if kind == "released":
        if version in releases or version.unreleased:
            raise ValueError(f"{version} is released a second time, or is no release's version")
        if not re.fullmatch("[0-9a-f]{40}", event["commit"]):
            raise ValueError("a release must pin a whole commit id")
        releases[version] = Release(
            version,
            event["commit"],
            event["date"],
            list(event["tools"]),
            dict(event["firmware"]),
            dict(event.get("boards", {})),
            {name: dict(parts) for name, parts in dict(event.get("toolchains", {})).items()},
        )
    elif version not in releases:
        raise ValueError(f"{version} has not been released")
    elif kind == "retired":
        releases[version] = replace(releases[version], retired=True)
    elif kind == "withdrawn":
        if not isinstance(event["reason"], str) or not event["reason"].strip():
            raise ValueError("a withdrawal needs a reason")
        releases[version] = replace(releases[version], withdrawn=event["reason"])
    else:
        raise ValueError(f"{kind!r} is not an event")


def read_ledger(path: Path) -> list[Release]:
    """The releases in version order."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read the ledger {path}: {error}") from error
    entries = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not entries:
        raise InputError(f"{path}:1: the ledger is empty")
    releases: dict[Version, Release] = {}
    for number, line in entries:
        try:
            entry = json.loads(line)
            if number != entries[0][0]:
                _apply(entry, releases)
            elif entry["format"] != _FORMAT:
                raise ValueError(f"format {entry['format']} needs a newer Hedgehog")
        except KeyError as error:
            raise InputError(f"{path}:{number}: the field {error} is missing") from error
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{number}: not JSON: {error.msg}") from error
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return [releases[version] for version in sorted(releases)]


def append_event(path: Path, kind: str, version: Version, **details: object) -> None:
    date = datetime.now(UTC).date().isoformat()
    event = {"event": kind, "version": str(version), "date": date, **details}
    ends_its_line = path.read_bytes().endswith(b"\n")
    with path.open("a", encoding="utf-8") as ledger:
        ledger.write(("" if ends_its_line else "\n") + json.dumps(event) + "\n")


def released_boards(ledger: list[Release]) -> set[str]:
    return {name.rpartition("-")[0] for release in ledger for name in release.firmware}
