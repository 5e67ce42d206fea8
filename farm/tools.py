"""The compiler and one target's firmware, kept so that a quick command need not wait for Bazel."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from farm.labels import output_of
from farm.setup import cache_folder
from farm.targets import find_target
from farm.workspace import HOME, Workspace
from hil.firmware import Firmware
from platforms.toolchain import installed
from support.errors import InputError, ToolError


@dataclass(frozen=True)
class Tools:
    folder: Path

    @property
    def hhi(self) -> Path:
        return self.folder / "hhi"

    @property
    def description(self) -> Path:
        return self.folder / "firmware.json"

    @cached_property
    def firmware(self) -> Firmware:
        return Firmware.load(self.description)

    def compile(
        self,
        output: Path,
        options: Sequence[str],
        files: Sequence[str | Path],
        cwd: Path | None = None,
        is_quiet: bool = False,
    ) -> None:
        """The compiler's own messages go to standard error."""
        command: list[str | Path] = [
            self.folder / "hhc",
            "--target",
            self.description,
            "-o",
            output,
        ]
        messages = subprocess.DEVNULL if is_quiet else None
        if status := subprocess.call([*command, *options, "--", *files], cwd=cwd, stderr=messages):
            raise (InputError if status == InputError.status else ToolError)("nothing was run")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _state_of_sources(workspace: Workspace) -> str:
    """Changes with any file that a build may read. Of programs, it reads only the library."""
    modules = [file for files in installed.module_files().values() for file in files]
    system = [installed.package_database(), *modules, *Path.home().glob(".bazelrc")]
    paths = list(map(str, system))
    library = f"{HOME}/stdlib/"
    paths += [it for it in workspace.files() if it.startswith(library) or not it.endswith(".hl")]
    stats = ((it, os.stat(it)) for it in sorted(paths) if os.path.exists(it))
    return _digest([(path, it.st_ino, it.st_size, it.st_ctime_ns) for path, it in stats])


def _build(workspace: Workspace, board: str, config: str, is_profiler: bool, folder: Path) -> None:
    target = find_target(workspace, board, config)
    shutil.copy(workspace.build("//compiler:hhc") / "compiler/hhc", folder)
    outputs = workspace.bazel.build(target.label + "_profiler" * is_profiler)
    stem = target.stem + "-profiler" * is_profiler
    for suffix in (".json", ".elf", ".bin"):
        shutil.copy(outputs / (stem + suffix), folder / f"firmware{suffix}")
    if Tools(folder).firmware.os == "linux" and not is_profiler:
        workspace.bazel.build(f"{target.label}_hhi")
        shutil.copy(outputs / output_of(f"{target.label}_hhi"), folder / "hhi")


def tools_for(workspace: Workspace, board: str, config: str, is_profiler: bool = False) -> Tools:
    shelf = cache_folder() / "built" / _digest(workspace.root, board, config, is_profiler)
    folder = shelf / _state_of_sources(workspace)
    if not folder.exists():
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            (fresh := Path(scratch, "tools")).mkdir()
            _build(workspace, board, config, is_profiler, fresh)
            shelf.mkdir(parents=True, exist_ok=True)
            # The one before may still be in use by another command.
            for stale in sorted(shelf.iterdir(), key=os.path.getmtime)[:-2]:
                shutil.rmtree(stale, ignore_errors=True)
            if not folder.exists():
                fresh.rename(folder)
    return Tools(folder)
