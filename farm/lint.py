"""The linters and the type check, over every file that git knows or would add."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from farm.setup import LINTERS
from farm.workspace import Workspace
from versions.repository import Repository

# The boards' sizes come from the build; any will do for a linter.
_CXX_FLAGS = ["-std=c++20", "-I.", "-DHH_LINK_WINDOW=32", "-DHH_ARENA_BYTES=1024"]
_CXX_FLAGS += ["-DHH_INTERRUPTS=8", "-isystem", "/usr/src/googletest/googletest/include"]


def _passes(root: Path, command: Sequence[str | Path]) -> bool:
    done = subprocess.run(
        command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode != 0:
        sys.stderr.buffer.write(done.stdout)
        sys.stderr.flush()
    return done.returncode == 0


def linters(workspace: Workspace) -> dict[str, Callable[[], bool]]:
    tools = workspace.installer.conda_environment(LINTERS) / "bin"
    listing = Repository(workspace.root).text("ls-files", "-z", "-co", "--exclude-standard")
    present = [Path(it) for it in listing.split("\0") if (workspace.root / it).is_file()]

    def files(*patterns: str) -> list[Path]:
        return [path for path in present if any(map(path.match, patterns))]

    def check(*command: str | Path) -> Callable[[], bool]:
        return partial(_passes, workspace.root, command)

    def tidy() -> bool:
        checks = [check("clang-tidy", "--quiet", it, "--", *_CXX_FLAGS) for it in files("*.cc")]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return all(list(pool.map(lambda one: one(), checks)))

    tests = files("*_test.py", "conftest.py", "tests/*.py", "tests/*/*.py")
    sources = [path for path in files("*.py") if path not in tests]
    starlark = files("*.bzl", "BUILD", "*.BUILD", "WORKSPACE")
    return {
        "actionlint": check(tools / "actionlint", *files(".github/workflows/*.yml")),
        "buildifier": check(tools / "buildifier", "-mode=check", "-lint=warn", *starlark),
        "ruff check": check(tools / "ruff", "check", *files("*.py")),
        "ruff format": check(tools / "ruff", "format", "--diff", *files("*.py")),
        "mypy": check(tools / "mypy", "--python-executable", sys.executable, *sources),
        "clang-format": check("clang-format", "--dry-run", "--Werror", *files("*.cc", "*.h")),
        "clang-tidy": tidy,
    }
