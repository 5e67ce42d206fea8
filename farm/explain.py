"""`./hh explain`: turns what a failed device reported into a backtrace."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from appdist.admin.database import database_in
from appdist.admin.registry import open_registry
from farm.workspace import Workspace
from hil.suite import LineTable
from hil.verdict import backtrace
from support.errors import InputError
from support.exit_status import ExitStatus
from support.text import printable

_MOST_BYTES = 16 << 20
_FORMAT = 1
_CONSOLE = re.compile(
    r"error: (?P<error>.{1,80}?) at code offset(?P<offsets>( \d{1,9}){0,64})"
    r" of image (?P<image>[0-9a-f]{1,7})\b",
    re.ASCII,
)
_FIELD = re.compile(
    r"(?<![\w-])(?P<error>[a-z][a-z-]{0,40}) (?P<image>[0-9a-f]{1,7})"
    r"(?P<offsets>( \d{1,9}){1,64})\b",
    re.ASCII,
)


@dataclass(frozen=True)
class Failure:
    error: str
    image: int
    """The top 28 bits of its checksum."""
    offsets: tuple[int, ...]

    @classmethod
    def find(cls, text: str) -> Iterator[Self]:
        """Passes over all else that a log may hold."""
        for match in list(_CONSOLE.finditer(text)) or _FIELD.finditer(text):
            yield cls(
                match["error"], int(match["image"], 16), tuple(map(int, match["offsets"].split()))
            )


def _debug_files(arguments: Namespace) -> Iterator[tuple[str, bytes]]:
    for path in arguments.debug:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        for file in sorted(path.rglob("*.lines")) if path.is_dir() else [path]:
            yield str(file), file.read_bytes()
    if not arguments.debug:
        yield from ((str(it), it.read_bytes()) for it in sorted(Path().glob("*.lines")))
        if database_in(arguments.fleet).exists():
            with open_registry(arguments.fleet) as registry:
                for row in registry.rows("SELECT debug FROM images WHERE debug != ''"):
                    yield str(arguments.fleet), row["debug"].encode()


def _tables(arguments: Namespace, wanted: set[int]) -> dict[int, LineTable]:
    tables = {}
    for name, data in _debug_files(arguments):
        try:
            content: dict[str, Any] = json.loads(data)
            if content["format"] > _FORMAT:
                raise InputError(f"{name} is from a later Hedgehog than this one")
            if (image := content.get("checksum", -1) >> 4) in wanted:
                tables[image] = LineTable.of(content)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{name} is not a file that hhc -g wrote") from error
    return tables


def explain(_: Workspace, arguments: Namespace) -> ExitStatus:
    text = " ".join(arguments.report)
    if not text:
        data = sys.stdin.buffer.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise InputError(f"the report is longer than {_MOST_BYTES} bytes")
        text = data.decode(errors="replace")
    failures = list(dict.fromkeys(Failure.find(text)))
    if not failures:
        raise InputError(
            'this holds no report, such as "wrong-type 3fa09c1 212 180" or '
            '"error: ... at code offset 212 180 of image 3fa09c1"'
        )
    tables = _tables(arguments, {it.image for it in failures})
    for it in failures:
        if it.image in tables:
            print(printable(backtrace(it.error, tables[it.image], it.offsets)))
    if missing := sorted({f"{it.image:x}" for it in failures if it.image not in tables}):
        raise InputError(
            f"no debug file is of image {', '.join(missing)}; name its place with --debug"
        )
    return ExitStatus.ALL_WELL
