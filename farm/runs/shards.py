"""One machine's share of a run of the farm."""

from collections.abc import Sequence
from pathlib import Path

from farm.bazel.declarations import SuiteTest
from farm.bazel.workspace import Workspace
from farm.reports.shard import Shard
from support.cache import digest, file_digest
from support.errors import InputError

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
