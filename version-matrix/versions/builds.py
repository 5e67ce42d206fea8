"""Builds a commit's bundle, outside the workspace and with that commit's own build files."""

import fcntl
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from support.cache import Cache, digest
from support.git import Repository
from versions.bundle import Bundle
from versions.excuses import toolchain_change
from versions.ledger import Release
from versions.system import BuildTools

BuildBundle = Callable[[Path, str, Collection[str]], Path]
"""Builds //:bundle as a release in the given workspace, which is named for the user by the second
argument. If the third names boards, it needs no others. Returns the bundle's folder."""


def copy_bundle(source: Path, destination: Path) -> None:
    """Copies a bundle and makes it writable. Bazel's read-only outputs would be hard to remove."""
    shutil.copytree(source, destination)
    for path in [destination, *destination.rglob("*")]:
        path.chmod(0o755 if path.is_dir() or path.parent.name == "bin" else 0o644)
    for path in destination.glob("*/*.elf"):
        path.chmod(0o755)


@dataclass(frozen=True)
class Builder:
    repository: Repository
    cache: Cache
    tools: BuildTools
    build_bundle: BuildBundle

    def bundle_at(self, commit: str, name: str, boards: Collection[str] = ()) -> Bundle:
        """Builds a commit's bundle, or finds it in the cache.

        If `boards` is given, the bundle may lack the firmware of other boards.
        """
        whole = digest(commit, self.tools.digest)
        key = digest(whole, sorted(boards)) if boards else whole
        folder = self.cache.find("bundles", whole) or self.cache.get(
            "bundles", key, partial(self._build, commit, name, boards)
        )
        return Bundle(folder, self.tools.toolchains)

    def bundle_of(self, release: Release, boards: Collection[str] = ()) -> Bundle:
        name = f"release {release.version}"
        self.repository.require(release.commit, name)
        return self.bundle_at(release.commit, name, boards)

    def _build(self, commit: str, name: str, boards: Collection[str], destination: Path) -> None:
        # One place for all commits lets one Bazel server build them in turn.
        workspace = self.cache.folder / "release-workspace"
        with (self.cache.folder / "release-workspace.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if workspace.exists():
                shutil.rmtree(workspace)
            self.repository.export(commit, workspace)
            copy_bundle(self.build_bundle(workspace, name, boards), destination)


@dataclass(frozen=True)
class Discrepancy:
    """A rebuilt release that is not what the ledger records."""

    version: str
    message: str
    excused: bool
    """Whether every file that differs was rebuilt with another toolchain than at its release."""


def compare(release: Release, bundle: Bundle, boards: Collection[str] = ()) -> Discrepancy | None:
    """Compares a rebuilt release with the ledger.

    If `boards` is given, only their firmware counts.
    """
    if bundle.version != release.version:
        return Discrepancy(str(release.version), f"its commit declares {bundle.version}", False)
    built = bundle.firmware_checksums
    changed_tools = {
        file: toolchain_change(release, bundle, file)
        for file in sorted(built | release.firmware)
        if built.get(file) != release.firmware.get(file)
        and (not boards or file.rpartition("-")[0] in boards)
    }
    if not changed_tools:
        return None
    unexplained = [file for file in changed_tools if not changed_tools[file]]
    files = unexplained or list(changed_tools)
    message = f"{len(files)} rebuilt firmware files differ from the ledger, first {files[0]}"
    if not unexplained:
        message += f"; it was not released with {changed_tools[files[0]]}"
    elif len(unexplained) < len(changed_tools):
        message += f"; other toolchains explain only {len(changed_tools) - len(unexplained)} more"
    return Discrepancy(str(release.version), message, not unexplained)
