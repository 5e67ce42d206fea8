"""Runs one suite on one emulated board. As a program, it is each SUITE.BOARD.CONFIG test."""

import argparse
import math
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from hil.attempt import Terms
from hil.cc_cases import CcSuiteRun
from hil.firmware import Firmware
from hil.fit import Reference
from hil.junit import write_junit
from hil.results import Result, exit_status
from hil.runner import SuiteRun
from hil.skips import allow_skips, read_skips
from hil.suite import load_cases
from qemu.board import EmulatedBoard
from qemu.direct import quickest_board
from support.errors import InputError
from support.exit_status import ExitStatus
from support.text import printable

# Kept back from Bazel's limit, which would end the test with no results at all.
_SECONDS_TO_REPORT = 60


def _file(text: str) -> Path:
    return Path(text).absolute()


def suite_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True)
    parser.add_argument("--case-seconds", type=float, required=True)
    for option in ("--target", "--reference"):
        parser.add_argument(option, nargs=2, type=_file, metavar=("FIRMWARE", "CASES"))
    parser.add_argument("--google-test", type=_file, metavar="FIRMWARE", help="in place of those")
    parser.add_argument("--over-serial", action="store_true", help="upload as to a real board")
    parser.add_argument("--skips", type=_file, help="its share of the workspace's list")
    parser.add_argument("--case", action="append", default=[], help="run only this case")
    return parser


def _lisp_results(arguments: argparse.Namespace, terms: Terms) -> Iterator[Result]:
    cases = load_cases(arguments.target[1])
    if not cases:
        raise InputError("it has no cases")
    cases = [case for case in cases if not arguments.case or case.name in arguments.case]
    cases = allow_skips(cases, read_skips(arguments.skips) if arguments.skips else [])
    firmware = Firmware.load(arguments.target[0])
    with (
        EmulatedBoard(firmware) if arguments.over_serial else quickest_board(firmware) as board,
        quickest_board(Firmware.load(arguments.reference[0])) as large_board,
    ):
        reference = Reference(large_board, load_cases(arguments.reference[1]))
        yield from SuiteRun(arguments.name, board, reference, terms).run(cases)


def run_suite(
    arguments: argparse.Namespace, seconds: float, log: BinaryIO | None = None
) -> Iterator[Result]:
    """What is not done after `seconds` is a rig error. Raises InputError."""
    terms = Terms(seconds=arguments.case_seconds, deadline=time.monotonic() + seconds, log=log)
    if arguments.google_test:
        with EmulatedBoard(Firmware.load(arguments.google_test)) as board:
            yield from CcSuiteRun(arguments.name, board, terms, arguments.case).run()
    else:
        yield from _lisp_results(arguments, terms)


def main() -> ExitStatus:
    arguments = suite_parser().parse_args()
    seconds = float(os.environ.get("TEST_TIMEOUT", math.inf))
    results = []
    with Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"], "serial.log").open("wb") as log:
        try:
            for result in run_suite(arguments, max(seconds - _SECONDS_TO_REPORT, seconds / 2), log):
                results.append(result)
                if result.reason:
                    place = f"{result.file}:{result.line}"
                    print(printable(f"{place}: {result.case}: {result.status}: {result.reason}"))
        except InputError as error:
            print(f"{arguments.name}: {error}")
            return error.status

    write_junit(results, Path(os.environ["XML_OUTPUT_FILE"]))
    if not results:
        print(f"{arguments.name} has no such case")
        return ExitStatus.WRONG_INPUT
    return exit_status(results)


if __name__ == "__main__":
    sys.exit(main())
