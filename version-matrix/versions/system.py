"""The installed tools, for the keys of `./hh`'s caches. Bazel is not asked, so a hit is quick."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from support import installed
from support.cache import digest
from support.installed import Versions

Toolchains = dict[str, Versions]
"""By the compiler's name: the versions of it, its linker, and its C and C++ libraries."""


@dataclass(frozen=True)
class BuildTools:
    toolchains: Toolchains
    digest: str
    """A digest of the toolchains, and of every other library or module that a build reads."""


def build_tools() -> BuildTools:
    with ThreadPoolExecutor() as pool:
        toolchains = pool.map(installed.toolchain, installed.COMPILERS)
        extras = pool.map(installed.extra_libraries, installed.COMPILERS)
        python = installed.python()
    named = dict(zip(installed.COMPILERS, toolchains, strict=True))
    return BuildTools(named, digest(named, list(extras), python))
