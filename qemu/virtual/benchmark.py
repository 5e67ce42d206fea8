"""Runs the library's suites on one emulated unit with a paced line, and prints time and bytes."""

import argparse
import collections
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hil.link.board import BAUD
from hil.link.firmware import Firmware
from hil.run.attempt import RunLimits
from hil.run.fit import Reference
from hil.run.results import Result, exit_status
from hil.run.runner import SuiteRun
from hil.run.suite import Case, load_cases
from qemu.emulators import serial_board
from qemu.relay import RelayedBoard
from qemu.virtual.line import chained, paced
from support.exit_status import ExitStatus

_CASE_SECONDS = 10


@dataclass
class _Meter:
    """A filter that counts what passes. A frame has a zero byte at each end, and no other."""

    size: int = 0
    zeros: int = 0

    def __call__(self, data: bytes) -> bytes:
        self.size += len(data)
        self.zeros += data.count(0)
        return data

    def __str__(self) -> str:
        return f"{self.size:,} bytes in {self.zeros // 2:,} frames"


def _firmware(built: Path, board: str) -> Firmware:
    return Firmware.load(built / f"platforms/boards/{board}/{board}-full.json")


def _compile(built: Path, board: str, source: Path) -> list[Case]:
    """Which cases may be skipped for want of memory is not the benchmark's concern."""
    with tempfile.NamedTemporaryFile() as suite:
        options = ["--board", board, "--brief", "-o", suite.name]
        subprocess.run([built / "compiler/hhc", *options, "--library-tests", source], check=True)
        return [replace(case, listed_bytes=math.inf) for case in load_cases(Path(suite.name))]


def _measure(built: Path, board: str, baud: int, sources: Iterable[Path]) -> list[Result]:
    suites = {
        source.stem: (_compile(built, board, source), _compile(built, "host", source))
        for source in sources
    }
    sent, received = _Meter(), _Meter()
    lines = chained(sent, paced(baud)), chained(received, paced(baud))
    results: list[Result] = []
    with (
        RelayedBoard(serial_board(_firmware(built, board)), *lines) as unit,
        serial_board(_firmware(built, "host")) as large_board,
    ):
        start = time.monotonic()
        for name, (cases, reference_cases) in suites.items():
            reference = Reference(large_board, reference_cases)
            results += SuiteRun(name, unit, reference, RunLimits(seconds=_CASE_SECONDS)).run(cases)
        seconds = time.monotonic() - start
    counts = collections.Counter(result.status for result in results)
    print(f"{board} at {baud} baud: {seconds:.1f} s")
    print("  cases:", ", ".join(f"{count} {status}" for status, count in counts.items()))
    print(f"  to the board: {sent}\n  to the host: {received}")
    return results


def main() -> ExitStatus:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", default="mps2-an385", help="default: %(default)s")
    parser.add_argument("--baud", type=int, default=BAUD, help="default: %(default)s")
    parser.add_argument("--suite", action="append", help="run only this file of the library")
    parser.add_argument(
        "--built", type=Path, default=Path(), help="another bazel-bin, with hhc and firmware"
    )
    arguments = parser.parse_args()
    library = {source.stem: source for source in sorted(Path("stdlib").glob("*/*.hl"))}
    if arguments.baud <= 0:
        parser.error("--baud must be positive")
    if not (arguments.built / "platforms/boards" / arguments.board).is_dir():
        parser.error(f"there is no firmware for {arguments.board}")
    if unknown := set(arguments.suite or []) - set(library):
        parser.error(f"the library has no suite {min(unknown)}")
    sources = [library[name] for name in arguments.suite or library]
    return exit_status(_measure(arguments.built, arguments.board, arguments.baud, sources))


if __name__ == "__main__":
    sys.exit(main())
