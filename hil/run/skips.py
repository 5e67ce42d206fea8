"""The committed list of the cases that may be skipped for lack of memory.

It has one JSON object a line, so that a review shows each change on a line of its own.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path

from hil.run.suite import Case
from support.errors import InputError
from support.files.text_file import read_text

SKIPS_FILE = "skips.jsonl"
_FORMAT = 1
_MOST_BYTES = 64 << 20


@dataclass(frozen=True, order=True)
class Skip:
    suite: str
    board: str
    config: str
    file: str
    case: str
    bytes: int
    """What the case needs on that board: its image, stack and heap."""


def _skip_in(entry: object) -> Skip:
    if not isinstance(entry, dict):
        raise ValueError("expected a JSON object")
    for field in fields(Skip):
        if type(entry.get(field.name)) is not field.type:
            kind = "a whole number" if field.type is int else "a string"
            raise ValueError(f"the field {field.name!r} must be {kind}")
    return Skip(**{field.name: entry[field.name] for field in fields(Skip)})


def read_skips(path: Path) -> list[Skip]:
    """A file that does not exist lists nothing."""
    if not path.exists():
        return []
    lines = enumerate(read_text(path, _MOST_BYTES).split("\n"), 1)
    entries = [(number, line) for number, line in lines if line.strip()]
    skips = []
    for number, line in entries:
        try:
            entry = json.loads(line)
            if number != entries[0][0]:
                skips.append(_skip_in(entry))
            elif entry != {"format": _FORMAT}:
                raise ValueError(
                    f'this Hedgehog reads files that start with {{"format": {_FORMAT}}}'
                )
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{number}: not JSON: {error.msg}") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}:{number}: {error}") from error
    return skips


def write_skips(path: Path, skips: Iterable[Skip]) -> None:
    entries = [{"format": _FORMAT}, *map(asdict, sorted(skips))]
    unfinished = path.with_name(f".{path.name}.new")
    unfinished.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    unfinished.replace(path)


def skips_of(skips: Iterable[Skip], suite: str, board: str, config: str) -> list[Skip]:
    return [
        skip for skip in skips if (skip.suite, skip.board, skip.config) == (suite, board, config)
    ]


def allow_skips(cases: Iterable[Case], skips: Sequence[Skip] | None) -> list[Case]:
    """Marks the cases that `skips` list, which must all be for the cases' board and configuration.

    None is for a release from before there was a list: any of its cases may be skipped.
    """
    if skips is None:
        return [replace(case, listed_bytes=math.inf) for case in cases]
    smallest_first = sorted(skips, key=lambda skip: skip.bytes)
    listed = {skip.case: skip.bytes for skip in smallest_first}
    return [replace(case, listed_bytes=listed.get(case.name, 0)) for case in cases]
