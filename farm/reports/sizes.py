"""The flash and RAM that each firmware takes, in all and symbol by symbol."""

import re
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hil.link.firmware import Firmware

MEMORIES = {"flash": "flash", "ram": "RAM"}
"""Maps each memory's name in report.json to its name in text."""

TargetKey = tuple[str, str]
Sizes = dict[TargetKey, dict[str, Any]]
"""The rows of `firmware` in report.json, by board and configuration."""

_FACTS = ("board", "config", "stand_in", "flash_used", "flash_bytes", "ram_used", "ram_bytes")
# The compiler numbers its copies of a function, and the numbers change from build to build.
_COPY = re.compile(r" \[clone [^\]]*\]|(\.(constprop|isra|part|cold|lto_priv|\d+))+$")
_ONLY_IN_RAM = (".bss", ".sbss", ".tbss", ".noinit")
_COPIED_TO_RAM = (".data", ".sdata", ".tdata")


def symbol_sizes(elf: Path) -> dict[str, dict[str, int]] | None:
    """Bytes by memory and name. None if `nm` cannot read the file."""
    command = ["nm", "--format=sysv", "--demangle", "--defined-only", str(elf)]
    listing = subprocess.run(command, capture_output=True, check=False)
    if listing.returncode != 0:
        return None
    rows = (line.rsplit("|", 6) for line in listing.stdout.decode(errors="replace").splitlines())
    # Several names for the same bytes count once.
    places = {
        (section, address, int(size, 16)): _COPY.sub("", name.strip())
        for name, address, _, _, size, _, section in sorted(row for row in rows if len(row) == 7)
        if size.strip()
    }
    flash, ram = Counter[str](), Counter[str]()
    for (section, _, size), name in places.items():
        if not section.startswith(_ONLY_IN_RAM):
            flash[name] += size
        if section.startswith(_ONLY_IN_RAM + _COPIED_TO_RAM):
            ram[name] += size
    return {"flash": dict(flash), "ram": dict(ram)}


def sizes_of(firmware: dict[TargetKey, Firmware], known: Sizes | None = None) -> Sizes:
    """Symbols are taken from `known` where it has the same build."""
    sizes = {}
    for target, built in firmware.items():
        row = {fact: getattr(built, fact) for fact in _FACTS} | {"build_id": built.build_id.hex()}
        old = (known or {}).get(target, {})
        is_known = old.get("symbols") and row.items() <= old.items()
        sizes[target] = row | {"symbols": old["symbols"] if is_known else symbol_sizes(built.elf)}
    return sizes


def sizes_in(rows: Iterable[dict[str, Any]]) -> Sizes:
    """Raises KeyError, TypeError or AttributeError if the rows are damaged."""
    sizes = {}
    for row in rows:
        numbers = [row[f"{memory}_used"] for memory in MEMORIES]
        if row.get("symbols"):
            for memory in MEMORIES:
                numbers += row["symbols"][memory].values()
        if set(map(type, numbers)) != {int}:
            raise TypeError("a size is not a whole number")
        sizes[str(row["board"]), str(row["config"])] = row
    return sizes
