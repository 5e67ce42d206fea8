"""Makes text from boards and users safe to show."""

import os
import re
import sys

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Escapes control characters and those that XML cannot hold. Tabs and line feeds stay."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def write_through(data: bytes) -> None:
    """Writes a program's output to standard output, unbuffered and unchanged."""
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]
