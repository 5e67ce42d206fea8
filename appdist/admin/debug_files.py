"""The debug files that a fleet keeps with its published images."""

from collections.abc import Iterator
from pathlib import Path

from appdist.admin.database import database_in
from appdist.admin.registry import open_registry


def published_debug_files(fleet: Path) -> Iterator[tuple[str, bytes]]:
    """Yields the fleet's folder and the content of each debug file.

    Yields nothing if the fleet does not exist.
    """
    if database_in(fleet).exists():
        with open_registry(fleet) as registry:
            for row in registry.rows("SELECT debug FROM images WHERE debug != ''"):
                yield str(fleet), row["debug"].encode()
