"""Changes one word of the library at a time, and counts the changes that its tests catch."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hil.link.firmware import Firmware
from hil.run.attempt import RunLimits, attempt
from hil.run.suite import Case, load_cases
from hil.run.verdict import failure_reason
from qemu.board import EmulatedBoard
from qemu.emulators import serial_board

_TARGET_PERCENT = 90
_LIMITS = RunLimits(seconds=2, output_bytes=1 << 18)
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
_SWAPS = {old: new for pair in map(str.split, _PAIRS) for old, new in (pair, pair[::-1])}


@dataclass(frozen=True)
class Mutant:
    file: str
    offset: int
    old: str
    new: str

    def applied(self, source: str) -> str:
        return source[: self.offset] + self.new + source[self.offset + len(self.old) :]


def mutants_of(file: str, source: str) -> Iterator[Mutant]:
    for definition in _DEFINITION.finditer(source):
        for token in _TOKEN.finditer(source, *definition.span()):
            word = token[0]
            if re.fullmatch(r"0|-?[1-9]\d*|0x[\da-fA-F]+", word):
                yield Mutant(file, token.start(), word, str(int(word, 0) + 1))
            elif word in _SWAPS:
                yield Mutant(file, token.start(), word, _SWAPS[word])


def cases_of(folder: Path, file: str) -> list[Case] | None:
    """Returns the test cases of one library file, or None if the library does not compile."""
    command = [_HHC, "--library", "stdlib", "--library-tests", f"stdlib/{file}", "-o", "suite"]
    status = subprocess.call(command, cwd=folder, stderr=subprocess.DEVNULL)
    if status != 0:
        return None
    return [case for case in load_cases(folder / "suite") if not case.unavailable]


def is_caught(
    board: EmulatedBoard, folder: Path, files: list[str], passing: set[bytes]
) -> bool | None:
    for file in files:
        if (cases := cases_of(folder, file)) is None:
            return None
        changed = (case for case in cases if case.image not in passing)
        if any(
            failure_reason(case, attempt(board, case.image, _LIMITS), _LIMITS) for case in changed
        ):
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    sources = {
        f"{path.parent.name}/{path.name}": path.read_text()
        for path in sorted(Path("stdlib").glob("*/*.hl"), key=lambda path: path.name)
    }
    mutants = [mutant for file, source in sources.items() for mutant in mutants_of(file, source)]
    random.Random(arguments.seed).shuffle(mutants)

    verdicts: list[bool] = []
    firmware = Firmware.load(Path("platforms/boards/host/host-full.json"))
    with tempfile.TemporaryDirectory() as scratch, serial_board(firmware) as board:
        folder = Path(scratch)
        shutil.copytree("stdlib", folder / "stdlib", copy_function=shutil.copyfile)
        if is_caught(board, folder, list(sources), set()) is not False:
            sys.exit("the library's tests do not pass as it is")
        passing = {case.image for file in sources for case in cases_of(folder, file) or []}
        while mutants and len(verdicts) < arguments.count:
            mutant = mutants.pop()
            path, source = folder / "stdlib" / mutant.file, sources[mutant.file]
            path.write_text(mutant.applied(source))
            own_first = sorted(sources, key=lambda file: file != mutant.file)
            verdict = is_caught(board, folder, own_first, passing)
            path.write_text(source)
            board.power_off()
            if verdict is not None:
                verdicts.append(verdict)
            if verdict is False:
                line = source.count("\n", 0, mutant.offset) + 1
                column = mutant.offset - source.rfind("\n", 0, mutant.offset)
                place = f"stdlib/{mutant.file}:{line}:{column}"
                print(f"{place}: {mutant.old} to {mutant.new} survives", flush=True)
    print(f"caught {sum(verdicts)} of {len(verdicts)}, drawn from {len(mutants) + len(verdicts)}")
    return 100 * sum(verdicts) < _TARGET_PERCENT * len(verdicts)


if __name__ == "__main__":
    sys.exit(main())
