"""Whether other tools explain why a rebuilt firmware is not what the ledger records."""

from support.installed import Versions, linker_of
from versions.bundle import Bundle
from versions.ledger import Release

# The entries up to 3.1.3c record no libraries. Each of those releases rebuilds exactly with these.
EARLY_LIBRARIES = {
    "binutils": "2.40-2",
    "binutils-arm-linux-gnueabi": "2.40-2",
    "binutils-arm-none-eabi": "2.40-2+18+b1",
    "binutils-powerpc-linux-gnu": "2.40-2",
    "libc6-dev": "2.36-9+deb12u14",
    "libc6-dev-armel-cross": "2.36-8cross1",
    "libc6-dev-powerpc-cross": "2.36-8cross1",
    "libgcc-12-dev": "12.2.0-14+deb12u1",
    "libgcc-12-dev-armel-cross": "12.2.0-14cross1",
    "libgcc-12-dev-powerpc-cross": "12.2.0-13cross1",
    "libnewlib-arm-none-eabi": "3.3.0-1.3+deb12u1",
    "libnewlib-dev": "3.3.0-1.3+deb12u1",
    "libstdc++-12-dev": "12.2.0-14+deb12u1",
    "libstdc++-12-dev-armel-cross": "12.2.0-14cross1",
    "libstdc++-12-dev-powerpc-cross": "12.2.0-13cross1",
    "libstdc++-arm-none-eabi-dev": "15:12.2.rel1-1+23",
    "libstdc++-arm-none-eabi-newlib": "15:12.2.rel1-1+23",
}


def _programs(tools: list[str], compiler: str) -> Versions:
    """`tools` has each compiler's version, and then that of its linker."""
    for index, line in enumerate(tools):
        if line.startswith(f"{compiler} "):
            return dict(zip([compiler, linker_of(compiler)], tools[index:], strict=False))
    return {}


def toolchain_change(release: Release, bundle: Bundle, file: str) -> str:
    """Names the first tool in this file's toolchain that has changed since the release, if any."""
    if file not in bundle.firmware_checksums:
        return ""
    compiler = bundle.compiler_of(file)
    recorded = release.toolchains.get(compiler, EARLY_LIBRARIES)
    before = recorded | _programs(release.tools, compiler)
    now = _programs(bundle.tools, compiler) | bundle.toolchains.get(compiler, {})
    for name, version in now.items():
        if before.get(name) != version:
            return version if version.startswith(name) else f"{name} {version}"
    return ""
