"""Retires or withdraws a release, by appending to the ledger."""

from pathlib import Path

from support.errors import InputError
from support.terminal import say
from versions.ledger import LEDGER, Release, append_event, read_ledger


def _named(ledger: Path, name: str) -> list[Release]:
    """One release, or for a version with no letter, all those of that interpreter."""
    found = [
        release
        for release in read_ledger(ledger)
        if name in (str(release.version), release.version.interpreter)
    ]
    if not found:
        raise InputError(f"the ledger has no release {name!r}")
    return found


def _record(ledger: Path, event: str, releases: list[Release], **details: str) -> None:
    if not releases:
        raise InputError(f"that is already {event}")
    for release in releases:
        append_event(ledger, event, release.version, **details)
    say(f"{event} {', '.join(str(release.version) for release in releases)}; now commit {LEDGER}")


def retire(ledger: Path, name: str) -> None:
    _record(ledger, "retired", [release for release in _named(ledger, name) if not release.retired])


def withdraw(ledger: Path, name: str, reason: str) -> None:
    if not reason.strip():
        raise InputError("a withdrawal needs a reason")
    releases = [release for release in _named(ledger, name) if not release.withdrawn]
    _record(ledger, "withdrawn", releases, reason=reason)
