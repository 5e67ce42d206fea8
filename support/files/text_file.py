"""Reads a user's text file, in whichever Unicode encoding it was saved.

A byte that is not UTF-8 is kept, as a lone surrogate. It does no harm in a title or a comment. A
reader must refuse it wherever it could change a meaning.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from support.errors import InputError

_UNDECODED = re.compile("[\udc80-\udcff]")
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_MOST_CHARACTERS_QUOTED = 60


def read_text(path: Path, most_bytes: int, if_missing: str = "") -> str:
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}{if_missing}") from error
    if len(data) > most_bytes:
        raise InputError(f"{path} is over {most_bytes >> 20} MiB")
    try:
        return data.decode(json.detect_encoding(data), errors="surrogateescape")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: this is not text, or the file is cut short") from error


def lines_of(text: str) -> Iterator[str]:
    """Yields each line with its ending.

    Byte order marks are removed, since a file made by joining others has them in the middle.
    """
    return (line[0].lstrip("\ufeff") for line in _LINE.finditer(text))


def is_undecoded(text: str) -> bool:
    return _UNDECODED.search(text) is not None


def quoted(text: str) -> str:
    """The start of a piece of the file, for a message."""
    shown = repr(_UNDECODED.sub("\ufffd", text[:_MOST_CHARACTERS_QUOTED]))
    return f"{shown} (which is not UTF-8; save the file as UTF-8)" if is_undecoded(text) else shown
