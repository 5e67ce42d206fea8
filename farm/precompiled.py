"""Builds an old release's `hhc` in two thirds of the time, by options alone.

Up to 3.1.3c each of its sources is compiled apart, and reads the same standard headers again.
"""

import subprocess
from pathlib import Path

from hil.errors import ToolError
from versions.cache import Cache, digest
from versions.system import BuildTools

_HEADER = "precompiled.h"
_OPTIMISATION = "-O1"
_INCLUDED = (
    *("algorithm", "array", "deque", "functional", "iomanip", "map", "memory", "optional", "set"),
    *("span", "sstream", "string", "unordered_map", "unordered_set", "vector"),
)


def quicker_compiler_options(root: Path, cache: Cache, tools: BuildTools) -> list[str]:
    """Puts a precompiled header in the release's folder. No firmware is built with it."""
    if (root / "rules/impl/unity.bzl").exists():
        return []

    def precompile(output: Path) -> None:
        header = output.with_name(_HEADER)
        header.write_text("".join(f"#include <{name}>\n" for name in _INCLUDED))
        if subprocess.call(["/usr/bin/g++", "-std=c++20", _OPTIMISATION, header, "-o", output]):
            raise ToolError("g++ cannot precompile the standard headers")

    compiled = cache.get("headers", digest(tools.digest, _OPTIMISATION, _INCLUDED), precompile)
    (root / f"{_HEADER}.gch").symlink_to(compiled)
    # The release's build files do not declare it, so a sandbox would hide it.
    return [
        f"--per_file_copt=^compiler/@{_OPTIMISATION},-include,{_HEADER}",
        "--spawn_strategy=local",
    ]
