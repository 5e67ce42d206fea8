"""One machine's share of a run of the farm."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from farm.suites import SuiteTest
from farm.workspace import Workspace
from support.errors import InputError
from versions.cache import digest, file_digest

# Not every file, since machines differ in what else lies about.
_SOURCES = {
    "BUILD",
    "WORKSPACE",
    "skips",
    ".S",
    ".bzl",
    ".c",
    ".cc",
    ".cpp",
    ".csv",
    ".h",
    ".hl",
    ".in",
    ".out",
    ".py",
    ".toml",
}


@dataclass(frozen=True)
class Shard:
    index: int
    """From 1. The first also runs the matrix and measures coverage."""
    count: int
    run: str
    """The same in all shards of one run: a digest of the sources and of all that was chosen."""

    def __str__(self) -> str:
        return f"shard {self.index} of {self.count}"


def take_shard(
    workspace: Workspace,
    tests: Sequence[SuiteTest],
    interpreters: Sequence[str],
    index: int,
    count: int,
) -> tuple[Shard, list[SuiteTest]]:
    if count > len(tests):
        raise InputError(f"{len(tests)} runs of suites cannot make {count} shards")
    sources = [
        it for it in map(Path, workspace.files()) if it.suffix in _SOURCES or it.stem in _SOURCES
    ]
    contents = sorted(file_digest(it) for it in sources if it.is_file() and it.name != "rigs.toml")
    run = digest([it.label for it in tests], sorted(interpreters), contents)
    by_target = sorted(tests, key=lambda it: (it.board, it.config, it.suite))
    return Shard(index, count, run), by_target[index - 1 :: count]
