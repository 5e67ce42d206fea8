"""The versions of what builds and tests take from the system, for the keys of every cache.

Bazel's repository rule, a remote worker and `./hh` all ask here, so this imports no outside
module. A library is known by its Debian package's version.
"""

import hashlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from support.packages import FOR_BAZEL_TESTS, PYTHON_MODULES, TOOLCHAINS

Versions = dict[str, str]
"""Maps the name of a program, package or module to its version."""

ABSENT = "not installed"
TEST_PATH = "/bin:/usr/bin:/usr/local/bin"
"""Where a test under Bazel finds a program."""


COMPILERS = list(TOOLCHAINS)

_EMULATOR_PACKAGES = ["libc6", "libglib2.0-0"]


def _output(*command: str) -> str:
    done = subprocess.run(
        ["env", "LC_ALL=C", *command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return done.stdout


def _version_line(program: str) -> str:
    """The first line of `--version`.

    The time limit is for a project's emulator, which may not know that option and keep running.
    """
    return _output("timeout", "-s", "KILL", "5", program, "--version").partition("\n")[0]


def _digest(files: Iterable[Path]) -> str:
    checksum = hashlib.sha256()
    for file in files:
        checksum.update(file.read_bytes())
    return checksum.hexdigest()[:16]


def package_database() -> Path:
    """The file that changes when any package does."""
    return Path(os.environ.get("DPKG_ADMINDIR", "/var/lib/dpkg"), "status")


def _packages(names: Sequence[str]) -> Versions:
    listing = _output("dpkg-query", "-W", "-f", "${Package}\t${Version}\n", "--", *names)
    found = dict(line.split("\t") for line in listing.splitlines())
    return {name: found.get(name) or ABSENT for name in names}


def linker_of(compiler: str) -> str:
    return compiler.removesuffix("clang++").removesuffix("g++") + "ld"


def toolchain(compiler: str) -> Versions:
    """The compiler, its linker, and its C and C++ libraries."""
    programs = (compiler, linker_of(compiler))
    versions = {name: _version_line(f"/usr/bin/{name}") or ABSENT for name in programs}
    major = re.search(r"\) (\d+)\.", versions[compiler])
    gcc = major[1] if major else ""
    if compiler not in TOOLCHAINS:
        return versions
    return versions | _packages([name.format(gcc=gcc) for name in TOOLCHAINS[compiler].parts])


def extra_libraries(compiler: str) -> Versions:
    names = TOOLCHAINS[compiler].libraries if compiler in TOOLCHAINS else []
    return _packages(names) if names else {}


def module_files() -> dict[str, list[Path]]:
    """The sources of each module that an action imports, from wherever Python finds it."""
    files = {}
    for name in PYTHON_MODULES:
        spec = importlib.util.find_spec(name)
        folders = spec.submodule_search_locations if spec else None
        files[name] = sorted(
            file for folder in folders or [] for file in Path(folder).rglob("*.py")
        )
    return files


def python() -> Versions:
    """The versions of Python and its modules.

    A module's sources are hashed too, because a copy from pip can hide Debian's.
    """
    release = f"python{sys.version_info.major}.{sys.version_info.minor}"
    packages = [f"{release}-minimal", f"lib{release}-stdlib", "libsqlite3-0"]
    packages += PYTHON_MODULES.values()
    modules = {name: _digest(files) if files else ABSENT for name, files in module_files().items()}
    return _packages(packages) | modules


def emulator(command: Sequence[str], path: str | None = None) -> Versions:
    """The version of each program or file that the command names.

    Each file is hashed. The first is also asked for its version, since it may be a script that
    starts another program.
    """
    versions = {}
    for index, word in enumerate(command):
        file = word if word.startswith("/") else shutil.which(word, path=path)
        if file and Path(file).is_file():
            reported = _version_line(file) if index == 0 else ""
            versions[word] = f"{reported} {_digest([Path(file)])}".strip()
        elif index == 0:
            versions[word] = ABSENT
    return (versions | _packages(_EMULATOR_PACKAGES)) if command else {}


def test_tools() -> Versions:
    """The versions of the packages that only Hedgehog's own tests use."""
    return _packages(FOR_BAZEL_TESTS)
