"""Gives the last green run again if nothing at all has changed. Asking Bazel takes seconds."""

import os
import pickle
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from farm.bazel.workspace import Workspace
from farm.reports import matrix_report
from farm.reports.report import Report
from farm.reports.revision import Revision
from support import installed
from support.cache import digest
from support.folders import cache_folder
from support.runtime import runtime
from versions.system import build_tools

_IMPORT = re.compile(r"^\s*(?:try-)?import\s+(.*\S)", re.MULTILINE)

EmulatorCommand = tuple[str, ...]


def has_own_bazel_options(root: Path) -> bool:
    """They can make a build depend on any file or variable, so only Bazel can judge it."""
    names = _IMPORT.findall((root / ".bazelrc").read_text())
    imported = [root / name.strip("\"'").removeprefix("%workspace%/") for name in names]
    files = [*imported, Path.home() / ".bazelrc", Path("/etc/bazel.bazelrc")]
    return any(file.exists() for file in files)


def _files(root: Path, reports: Collection[Path]) -> Iterator[str]:
    """Hidden ones too, and those behind links, as Bazel sees them."""
    left_out = {str(it) for it in (*reports, root / ".git", root / "out", *root.glob("bazel-*"))}
    seen = set()
    for folder, folders, files in os.walk(root, followlinks=True):
        is_new = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        folders[:] = sorted(it for it in folders if is_new and f"{folder}/{it}" not in left_out)
        paths = (f"{folder}/{it}" for it in sorted(files) if not it.endswith(".pyc"))
        yield from (path for path in paths if path not in left_out)


def _stamp(path: str) -> object:
    if not os.path.exists(path):
        return path, None
    stat = os.stat(path)
    return path, stat.st_ino, stat.st_size, stat.st_ctime_ns


def _runtimes(emulators: Iterable[EmulatorCommand]) -> list[str]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(runtime, emulators))


@dataclass(frozen=True)
class _Kept:
    report: Report
    matrix_files: dict[str, bytes]
    runtimes: dict[EmulatorCommand, str]


class Unchanged:
    """It is for Hedgehog's own checkout. A project may read files from anywhere."""

    def __init__(self, workspace: Workspace, options: object, reports: Collection[Path]) -> None:
        """`reports` are the files that the run writes. Their folder may hold sources too."""
        self._reports = reports
        self._workspace = workspace
        self._options = options
        self._shelf = cache_folder() / "runs" / digest(str(workspace.root))
        self._tools = build_tools().digest
        self._state = self._state_now()

    def _state_now(self) -> str:
        paths = [*_files(self._workspace.root, self._reports), installed.package_database()]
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
        note = "nothing has changed since the last green run, so these are its results"
        return replace(kept.report, actions={}, notes=[note, *kept.report.notes])

    def keep(self, report: Report, emulators: Iterable[EmulatorCommand], folder: Path) -> None:
        """Only a green run counts, and only if no file changed meanwhile."""
        self._shelf.mkdir(parents=True, exist_ok=True)
        for old in self._shelf.iterdir():
            old.unlink(missing_ok=True)
        if not report.status and self._state == self._state_now():
            files = {it: (folder / it).read_bytes() for it in matrix_report.FILES if report.matrix}
            kept = _Kept(report, files, {it: runtime(it) for it in set(emulators)})
            (self._shelf / self._state).write_bytes(pickle.dumps(kept))
