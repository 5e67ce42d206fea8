"""Changes one word of the library at a time, and counts the changes that its tests catch."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hil.link.firmware import Firmware
from hil.run.attempt import RunLimits, attempt
from hil.run.suite import Case, load_cases
from hil.run.verdict import objection
from qemu.board import EmulatedBoard
from qemu.emulators import serial_board

_TARGET_PERCENT = 90
_TERMS = RunLimits(seconds=2, output_bytes=1 << 18)
_HHC = Path("compiler/hhc").absolute()
_DEFINITION = re.compile(r"^\((?:def|def-syntax|set) .*\n(?:[ #].*\n)*", re.MULTILINE)
_TOKEN = re.compile(r""";.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[^\s()]+""")
_PAIRS = [
    "< <=",
    "> >=",
    "= !=",
    "+ -",
    "* /",
    "<< >>",
    "& |",
    "car cdr",
    "and or",
    "min max",
    "nil t",
]
_SWAPS = {a: b for pair in map(str.split, _PAIRS) for a, b in (pair, pair[::-1])}


@dataclass(frozen=True)
class Mutant:
    file: str
    at: int
    old: str
    new: str

    def applied(self, source: str) -> str:
        return source[: self.at] + self.new + source[self.at + len(self.old) :]


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    for definition in _DEFINITION.finditer(source):
        for token in _TOKEN.finditer(source, *definition.span()):
            word = token[0]
            if re.fullmatch(r"0|-?[1-9]\d*|0x[\da-fA-F]+", word):
                yield Mutant(file, token.start(), word, str(int(word, 0) + 1))
            elif word in _SWAPS:
                yield Mutant(file, token.start(), word, _SWAPS[word])


def cases_of(folder: Path, file: str) -> list[Case] | None:
    """None if the library does not compile."""
    command = [_HHC, "--library", "stdlib", "--library-tests", f"stdlib/{file}", "-o", "suite"]
    status = subprocess.call(command, cwd=folder, stderr=subprocess.DEVNULL)
    return None if status else [it for it in load_cases(folder / "suite") if not it.unavailable]


def is_caught(
    board: EmulatedBoard, folder: Path, files: list[str], passing: set[bytes]
) -> bool | None:
    for file in files:
        if (cases := cases_of(folder, file)) is None:
            return None
        changed = (it for it in cases if it.image not in passing)
        if any(objection(it, attempt(board, it.image, _TERMS), _TERMS) for it in changed):
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    sources = {it.name: it.read_text() for it in sorted(Path("stdlib").glob("*.hl"))}
    mutants = [it for file, source in sources.items() for it in mutants_of(file, source)]
    random.Random(arguments.seed).shuffle(mutants)

    verdicts: list[bool] = []
    firmware = Firmware.load(Path("platforms/boards/host/host-full.json"))
    with tempfile.TemporaryDirectory() as scratch, serial_board(firmware) as board:
        folder = Path(scratch)
        (folder / "stdlib").mkdir()
        for file, source in sources.items():
            (folder / "stdlib" / file).write_text(source)
        if is_caught(board, folder, list(sources), set()) is not False:
            sys.exit("the library's tests do not pass as it is")
        passing = {case.image for file in sources for case in cases_of(folder, file) or []}
        while mutants and len(verdicts) < arguments.count:
            it = mutants.pop()
            path, source = folder / "stdlib" / it.file, sources[it.file]
            path.write_text(it.applied(source))
            own_first = sorted(sources, key=lambda file: file != it.file)
            verdict = is_caught(board, folder, own_first, passing)
            path.write_text(source)
            board.power_off()
            verdicts += [] if verdict is None else [verdict]
            if verdict is False:
                line = source.count("\n", 0, it.at) + 1
                column = it.at - source.rfind("\n", 0, it.at)
                place = f"stdlib/{it.file}:{line}:{column}"
                print(f"{place}: {it.old} to {it.new} survives", flush=True)
    print(f"caught {sum(verdicts)} of {len(verdicts)}, drawn from {len(mutants) + len(verdicts)}")
    return 100 * sum(verdicts) < _TARGET_PERCENT * len(verdicts)


if __name__ == "__main__":
    sys.exit(main())
