"""A Bazel test: each module of Hedgehog that some files import must be among the test's runfiles.

check_imports ALL_FOLDERS ALLOWED_FOLDERS FILE...    each list of folders is joined by commas
"""

import ast
import sys
from collections.abc import Collection, Iterator
from pathlib import Path


def _module_path(module: str) -> Path:
    """Where the module is, from the top of the workspace and without `.py`."""
    path = Path(*module.split("."))
    return "version-matrix" / path if path.parts[0] == "versions" else path


def _is_present(place: Path) -> bool:
    return place.with_suffix(".py").exists() or place.is_dir()


def _imported(file: Path) -> Iterator[tuple[int, Path]]:
    """The line and the place of each import, including those inside functions."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, _module_path(alias.name)) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            place = _module_path(node.module)
            if place.is_dir():
                # A package's `__init__.py` may define the name. Otherwise it is a module.
                names = [alias.name for alias in node.names if not _defines(place, alias.name)]
                yield from ((node.lineno, place / name) for name in names)
            yield node.lineno, place


def _defines(package: Path, name: str) -> bool:
    source = package / "__init__.py"
    body = ast.parse(source.read_bytes()).body if source.exists() else []
    return any(getattr(statement, "name", "") == name for statement in body)


def faults(file: Path, folders: Collection[str], allowed: Collection[str]) -> Iterator[str]:
    for line, place in _imported(file):
        folder = place.parts[0]
        if folder in folders and folder not in allowed:
            yield f"{file}:{line}: this folder may not use {folder}/"
        elif folder in folders and not _is_present(place):
            yield f"{file}:{line}: the deps in BUILD do not provide {place}"


if __name__ == "__main__":
    folders, allowed = sys.argv[1].split(","), sys.argv[2].split(",")
    found = [fault for file in sys.argv[3:] for fault in faults(Path(file), folders, allowed)]
    sys.exit("\n".join(found) or None)
