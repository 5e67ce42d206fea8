"""Gives the commands the built tree and the built releases."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from farm import early_releases, targets
from farm.bazel import Bazel
from farm.history import history
from farm.setup import cache_folder
from farm.workspace import HOME, Workspace
from support.errors import ReportedError, ToolError
from support.terminal import say
from versions.builds import Builder
from versions.bundle import Bundle, PartialBundle, Target
from versions.cache import Cache
from versions.history import alterations
from versions.ledger import LEDGER, Release, read_ledger, released_boards
from versions.repository import Repository
from versions.system import BuildTools, build_tools
from versions.trials import REFERENCE_BOARD

BUNDLED_CONFIGS = ("full", "minimal")
_BOARD_PACKAGE = re.compile(r"(@hedgehog)?//(platforms/)?boards/")


def default_boards(chosen: Sequence[str] = ()) -> Sequence[str]:
    """Where releases are run."""
    return chosen or ["host", "mps2-an385"]


@dataclass(frozen=True)
class Releases:
    workspace: Workspace
    ledger: list[Release]
    builder: Builder

    @cached_property
    def tree(self) -> Bundle:
        return Bundle(self.workspace.build("//:bundle") / "bundle")

    @cached_property
    def tree_targets(self) -> dict[Target, targets.Target]:
        """Those that the tree's bundle has."""
        return {
            Target(it.board, it.config): it
            for it in targets.all_targets(self.workspace)
            if it.config in BUNDLED_CONFIGS and _BOARD_PACKAGE.match(it.label)
        }

    def tree_for(self, boards: Collection[str]) -> Bundle:
        """With the firmware of these boards alone."""
        chosen = {target: it for target, it in self.tree_targets.items() if target.board in boards}
        name = "bundle_without_firmware"
        outputs = self.workspace.bazel.build(
            f"@hedgehog//:{name}", *(it.label for it in chosen.values())
        )
        descriptions = {target: outputs / f"{it.stem}.json" for target, it in chosen.items()}
        return PartialBundle(self.workspace.own_outputs / name, descriptions)

    def boards_for_fleet(self, of_units: Iterable[str], tested_on: Iterable[str]) -> set[str]:
        """Those for which the releases must be built."""
        return {REFERENCE_BOARD, *of_units, *tested_on} & released_boards(self.ledger)

    @property
    def cache(self) -> Cache:
        return self.builder.cache

    @property
    def repository(self) -> Repository:
        return self.builder.repository

    def alterations(self) -> list[str]:
        return alterations(self.repository) if self.ledger and self.repository.root == HOME else []


def release_options(root: Path, tools: BuildTools) -> list[str]:
    """The build files of releases up to 3.1.3c keep system libraries out of their actions' keys."""
    options = ["--define=release=true"]
    if not (root / "platforms/toolchain/installed.py").exists():
        options += [f"--{it}=HH_TOOLS={tools.digest}" for it in ("action_env", "host_action_env")]
    return options


@contextmanager
def open_releases(workspace: Workspace, fresh_cache: Path | None = None) -> Iterator[Releases]:
    """With `fresh_cache`, releases are built there, and reuse nothing that was built before."""
    ledger = read_ledger(HOME / LEDGER)
    tools = build_tools()
    started: list[Bazel] = []

    def build_bundle(root: Path, name: str, boards: Collection[str]) -> Path:
        say(f"building {name} from its own commit")
        startup = early_releases.STARTUP if early_releases.is_early(root) else ()
        started[:] = [
            Bazel(root, workspace.installer, fresh_cache is None, workspace.remote, startup)
        ]
        try:
            options = release_options(root, tools)
            if boards and not early_releases.is_early(root):
                options.append(f"--define=boards={','.join(sorted(boards))}")
            elif boards:
                early_releases.remove_other_boards(root, boards)
                if not workspace.remote:
                    options += early_releases.quicker_compiler_options(root, cache, tools)
            return started[0].build(*options, "//:bundle", title=f"building {name}") / "bundle"
        except ReportedError as error:
            raise ToolError(f"{name} does not build") from error

    cache = Cache(fresh_cache or cache_folder())
    try:
        builder = Builder(history(workspace), cache, tools, build_bundle)
        yield Releases(workspace, ledger, builder)
    finally:
        cache.remove_unused()
        for bazel in started:
            bazel.ask(*(["clean", "--expunge"] if fresh_cache else ["shutdown"]))
