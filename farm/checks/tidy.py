"""clang-tidy. Most of its time goes on the system's headers, so it is given sources joined up.

They are joined as text, since some checks look only at the main file. A unit with a finding or a
clash of names has its sources checked one by one, and that is the verdict.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from support.terminal import say

# The boards' sizes come from the build; any will do for a linter.
_FLAGS = ["-std=c++20", "-I.", "-DHH_LINK_WINDOW=32", "-DHH_ARENA_BYTES=1024"]
_FLAGS += ["-DHH_INTERRUPTS=8", "-isystem", "/usr/src/googletest/googletest/include"]

_NEEDS_A_UNIT_OF_ITS_OWN = re.compile(
    "|".join(
        [
            # A use in another source would hide that one of these is unused.
            r"\busing\s+(?!namespace\b)[\w:\s]+[;<,]",
            r"\bnamespace\s+\w+\s*=",
            r"\b(class|struct|union)\s+\w+\s*;",
            # These would reach into the sources that follow.
            r"^\s*#\s*(define|undef|pragma)\b",
            r"NOLINTBEGIN",
            # Each program has one.
            r"\b(main|Main|LLVMFuzzerTestOneInput)\(",
        ]
    ),
    re.MULTILINE,
)


def units_of(root: Path, sources: Sequence[Path]) -> list[list[Path]]:
    """A folder's tests make one, and its other sources another. The longest come first."""
    units: dict[tuple[Path, bool], list[Path]] = defaultdict(list)
    for source in sources:
        is_apart = _NEEDS_A_UNIT_OF_ITS_OWN.search((root / source).read_text(errors="replace"))
        units[source if is_apart else source.parent, source.stem.endswith("_test")].append(source)
    return sorted(units.values(), key=lambda unit: -sum((root / it).stat().st_size for it in unit))


def _complaint(root: Path, *words: str | Path) -> str:
    done = subprocess.run(
        ["clang-tidy", "--quiet", *words, "--", *_FLAGS],
        cwd=root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    return f"{done.stdout}clang-tidy ended with {done.returncode}\n" if done.returncode else ""


def _complaint_about_unit(root: Path, unit: Sequence[Path]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, unit[0].parent)
        folder.mkdir(parents=True, exist_ok=True)
        for settings in (it / ".clang-tidy" for it in unit[0].parents):
            if (root / settings).exists():
                Path(scratch, settings).symlink_to(root.absolute() / settings)
        (folder / "unit.cc").write_bytes(b"\n".join((root / it).read_bytes() for it in unit))
        return _complaint(root, folder / "unit.cc")


def _complaints(root: Path, unit: Sequence[Path]) -> str:
    if len(unit) == 1:
        return _complaint(root, unit[0])
    if not (together := _complaint_about_unit(root, unit)):
        return ""
    apart = "".join(_complaint(root, source) for source in unit)
    if not apart:
        why = "".join(re.findall(r"error: (.*)", together)[:1])
        say(f"clang-tidy is slow on {unit[0].parent}, whose sources do not join: {why}")
    return apart


def is_tidy(root: Path, sources: Sequence[Path], *, joined: bool = True) -> bool:
    """Only a source that is checked alone shows that it lacks an `#include`."""
    units = units_of(root, sources) if joined else [[it] for it in sources]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        complaints = "".join(pool.map(partial(_complaints, root), units))
    print(complaints, end="", file=sys.stderr, flush=True)
    return not complaints
