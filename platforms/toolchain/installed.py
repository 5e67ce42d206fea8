"""The versions of what builds and tests take from the system, for the keys of every cache.

Bazel's repository rule, a remote worker and `./hh` all ask here, so this imports only Python's own
modules. A library is known by its Debian package's version.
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

Versions = dict[str, str]
"""By the name of a program, package or module."""

ABSENT = "not installed"
TEST_PATH = "/bin:/usr/bin:/usr/local/bin"
"""Where a test under Bazel finds a program."""

_NATIVE = ["binutils", "libc6-dev", "libgcc-{gcc}-dev", "libstdc++-{gcc}-dev"]
_NATIVE_EXTRAS = [
    "libasio-dev",
    "libsqlite3-dev",
    "linux-libc-dev",
    "nettle-dev",
    "nlohmann-json3-dev",
]


def _cross(triplet: str, architecture: str) -> list[str]:
    libraries = ["libc6-dev", "libgcc-{gcc}-dev", "libstdc++-{gcc}-dev"]
    return [f"binutils-{triplet}", *(f"{name}-{architecture}-cross" for name in libraries)]


_TOOLCHAIN_PACKAGES = {
    "arm-linux-gnueabi-g++": _cross("arm-linux-gnueabi", "armel"),
    "arm-none-eabi-g++": [
        "binutils-arm-none-eabi",
        "libnewlib-arm-none-eabi",
        "libnewlib-dev",
        "libstdc++-arm-none-eabi-dev",
        "libstdc++-arm-none-eabi-newlib",
    ],
    "g++": _NATIVE,
    "powerpc-linux-gnu-g++": _cross("powerpc-linux-gnu", "powerpc"),
}
COMPILERS = list(_TOOLCHAIN_PACKAGES)

# An action may read these too, but they are no part of a firmware's toolchain.
_EXTRA_PACKAGES = {
    "arm-linux-gnueabi-g++": ["linux-libc-dev-armel-cross"],
    "g++": _NATIVE_EXTRAS,
    "powerpc-linux-gnu-g++": ["linux-libc-dev-powerpc-cross"],
}
_PYTHON_MODULES = ["elftools", "jinja2", "markupsafe", "serial"]
_EMULATOR_PACKAGES = ["libc6", "libglib2.0-0"]
_TEST_PACKAGES = [
    "mosquitto",
    "openocd",
    "openssl",
    "python3-cryptography",
    "python3-intelhex",
    "python3-paho-mqtt",
    "python3-pytest",
    "ser2net",
]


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
    """A project's emulator may take `--version` for something else, and not end."""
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
    names = [name.format(gcc=gcc) for name in _TOOLCHAIN_PACKAGES.get(compiler, [])]
    return versions | (_packages(names) if names else {})


def extra_libraries(compiler: str) -> Versions:
    return _packages(_EXTRA_PACKAGES[compiler]) if compiler in _EXTRA_PACKAGES else {}


def module_files() -> dict[str, list[Path]]:
    """The sources of each module that an action imports, from wherever Python finds it."""
    files = {}
    for name in _PYTHON_MODULES:
        spec = importlib.util.find_spec(name)
        folders = spec.submodule_search_locations if spec else None
        files[name] = sorted(file for it in folders or [] for file in Path(it).rglob("*.py"))
    return files


def python() -> Versions:
    """pip can put a module before Debian's, so a module is known by its sources too."""
    release = f"python{sys.version_info.major}.{sys.version_info.minor}"
    packages = [f"{release}-minimal", f"lib{release}-stdlib", "libsqlite3-0"]
    packages += ["python3-jinja2", "python3-pyelftools", "python3-serial"]
    modules = {name: _digest(files) if files else ABSENT for name, files in module_files().items()}
    return _packages(packages) | modules


def emulator(command: Sequence[str], path: str | None = None) -> Versions:
    """Each program or file that the command names. The first may be a script that starts another,
    so it is also asked for its version."""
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
    """What only Hedgehog's own tests use."""
    return _packages(_TEST_PACKAGES)
