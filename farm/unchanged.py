"""Gives the last green run again if nothing at all has changed. Asking Bazel takes seconds."""

import os
import pickle
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from farm import matrix_report
from farm.report import Report
from farm.reports.revision import Revision
from farm.setup import cache_folder
from farm.workspace import Workspace
from platforms.toolchain import installed
from versions.cache import digest
from versions.system import build_tools, runtime

_NO_INPUT = {".git", "__pycache__"}
_SYSTEM_FILES = [Path.home() / ".bazelrc", Path("/etc/bazel.bazelrc")]

Emulator = tuple[str, ...]


def _files(workspace: Workspace) -> Iterator[str]:
    """Hidden ones too, and those behind links, as Bazel sees them."""
    root = workspace.root
    outputs = {str(it) for it in (workspace.out, root / "out", *root.glob("bazel-*"))}
    seen = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        is_new = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        folders[:] = sorted(
            it
            for it in folders
            if is_new and it not in _NO_INPUT and f"{folder}/{it}" not in outputs
        )
        yield from (f"{folder}/{it}" for it in sorted(files) if f"{folder}/{it}" not in outputs)


def _stamp(path: str) -> object:
    if not os.path.exists(path):
        return path, None
    stat = os.stat(path)
    return path, stat.st_ino, stat.st_size, stat.st_ctime_ns


def _runtimes(emulators: Iterable[Emulator]) -> list[str]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(runtime, emulators))


@dataclass(frozen=True)
class _Kept:
    report: Report
    matrix_files: dict[str, bytes]
    runtimes: dict[Emulator, str]


class Unchanged:
    """It is for Hedgehog's own checkout. A project may read files from anywhere."""

    def __init__(self, workspace: Workspace, options: object) -> None:
        self._workspace = workspace
        self._options = options
        self._shelf = cache_folder() / "runs" / digest(str(workspace.root))
        self._tools = build_tools().digest
        self._state = self._state_now()

    def _state_now(self) -> str:
        paths = [*_files(self._workspace), installed.package_database(), *_SYSTEM_FILES]
        commit = Revision.of_tree(self._workspace.root).commit
        return digest(self._options, self._tools, commit, [_stamp(str(it)) for it in paths])

    def recall(self, folder: Path) -> Report | None:
        """Also writes the matrix's files into `folder`."""
        try:
            kept: _Kept = pickle.loads((self._shelf / self._state).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        if _runtimes(kept.runtimes) != list(kept.runtimes.values()):
            return None
        for name, content in kept.matrix_files.items():
            (folder / name).write_bytes(content)
        return replace(kept.report, actions={})

    def keep(self, report: Report, emulators: Iterable[Emulator], folder: Path) -> None:
        """Only a green run counts, and only if no file changed meanwhile."""
        self._shelf.mkdir(parents=True, exist_ok=True)
        for old in self._shelf.iterdir():
            old.unlink(missing_ok=True)
        if not report.status and self._state == self._state_now():
            files = {it: (folder / it).read_bytes() for it in matrix_report.FILES if report.matrix}
            kept = _Kept(replace(report), files, {it: runtime(it) for it in set(emulators)})
            (self._shelf / self._state).write_bytes(pickle.dumps(kept))
