"""What `./hh`'s own caches must know of this machine. Bazel is not asked, so a hit is quick."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from platforms.toolchain import installed
from platforms.toolchain.installed import Versions
from versions.cache import digest

Toolchains = dict[str, Versions]
"""By the compiler's name: the versions of it, its linker, and its C and C++ libraries."""


@dataclass(frozen=True)
class BuildTools:
    toolchains: Toolchains
    digest: str
    """Of those, and of every other library or module that a build reads."""


def build_tools() -> BuildTools:
    with ThreadPoolExecutor() as pool:
        toolchains = pool.map(installed.toolchain, installed.COMPILERS)
        extras = pool.map(installed.extra_libraries, installed.COMPILERS)
        python = installed.python()
    named = dict(zip(installed.COMPILERS, toolchains, strict=True))
    return BuildTools(named, digest(named, list(extras), python))


@cache
def _python() -> Versions:
    return installed.python()


@cache
def runtime(emulator: Sequence[str] = ()) -> str:
    """A digest of what runs a case: Python, its modules, and a board's `emulator`, as a tuple."""
    return digest(_python(), installed.emulator(emulator))
