"""Checks the ledger against git's history. An entry must stay as it was first committed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from support.git import Repository
from versions.ledger import LEDGER
from versions.number import Version

_Key = tuple[str, str]


@dataclass(frozen=True)
class _Entry:
    event: dict[str, Any]
    line: int
    commit: str = ""


def _entries(ledger: bytes, commit: str = "") -> Iterator[tuple[_Key, _Entry]]:
    for number, line in enumerate(ledger.splitlines(), 1):
        with suppress(ValueError, KeyError, TypeError):  # Such as a conflict marker, since mended.
            event = json.loads(line)
            key = str(event["event"]), str(Version.parse(event["version"]))
            yield key, _Entry(event, number, commit)


def _first_recorded(repository: Repository, revisions: str) -> dict[_Key, _Entry]:
    order = ["--full-history", "--topo-order", "--reverse"]
    first: dict[_Key, _Entry] = {}
    for commit in repository.text("rev-list", *order, revisions, "--", str(LEDGER)).split():
        for key, entry in _entries(repository.file_at(commit, LEDGER), commit):
            first.setdefault(key, entry)
    return first


def alterations(repository: Repository) -> list[str]:
    """A message for each committed entry that was removed or edited, saying how to restore it."""
    now = dict(_entries((repository.root / LEDGER).read_bytes()))
    found = []
    for key, first in _first_recorded(repository, "HEAD").items():
        original = f"git show {first.commit[:12]}:{LEDGER} | sed -n {first.line}p"
        entry = f"the entry '{' '.join(key)}'"
        if key not in now:
            found.append(f"{LEDGER}: {entry} was removed; restore it with: {original} >> {LEDGER}")
        elif now[key].event != first.event:
            found.append(f"{LEDGER}:{now[key].line}: {entry} was edited; it must be: {original}")
    return found


def released_on_any_branch(repository: Repository) -> dict[Version, str]:
    """The commit of each release on any branch. A branch's own ledger lacks the later releases."""
    return {
        Version.parse(version): str(entry.event.get("commit"))
        for (kind, version), entry in _first_recorded(repository, "--all").items()
        if kind == "released"
    }
