"""The program behind each SUITE.BOARD.CONFIG test."""

import argparse
import math
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from hil.attempt import Terms
from hil.cc_cases import CcSuiteRun
from hil.errors import InputError
from hil.firmware import Firmware
from hil.fit import Reference
from hil.junit import write_junit
from hil.results import ExitStatus, Result, exit_status, save_results
from hil.runner import SuiteRun
from hil.skips import allow_skips, read_skips
from hil.suite import load_cases
from hil.text import printable
from qemu.board import EmulatedBoard

# Kept back from Bazel's limit, which would end the test with no results at all.
_SECONDS_TO_REPORT = 60


def _lisp_results(arguments: argparse.Namespace, terms: Terms) -> Iterator[Result]:
    cases = load_cases(arguments.target[1])
    if not cases:
        raise InputError("it has no cases")
    cases = [case for case in cases if not arguments.case or case.name in arguments.case]
    cases = allow_skips(cases, read_skips(arguments.skips) if arguments.skips else [])
    with (
        EmulatedBoard(Firmware.load(arguments.target[0])) as board,
        EmulatedBoard(Firmware.load(arguments.reference[0])) as large_board,
    ):
        reference = Reference(large_board, load_cases(arguments.reference[1]))
        yield from SuiteRun(arguments.name, board, reference, terms).run(cases)


def _google_test_results(arguments: argparse.Namespace, terms: Terms) -> Iterator[Result]:
    with EmulatedBoard(Firmware.load(arguments.google_test)) as board:
        yield from CcSuiteRun(arguments.name, board, terms, arguments.case or []).run()


def main() -> ExitStatus:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name", required=True)
    parser.add_argument("--case-seconds", type=float, required=True)
    for option in ("--target", "--reference"):
        parser.add_argument(option, nargs=2, type=Path, metavar=("FIRMWARE", "CASES"))
    parser.add_argument("--google-test", type=Path, metavar="FIRMWARE", help="in place of those")
    parser.add_argument("--skips", type=Path, help="its share of the workspace's list")
    parser.add_argument("--case", action="append", help="run only this case")
    arguments = parser.parse_args()

    outputs = Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"])
    seconds = float(os.environ.get("TEST_TIMEOUT", math.inf))
    deadline = time.monotonic() + max(seconds - _SECONDS_TO_REPORT, seconds / 2)
    results = []
    run = _google_test_results if arguments.google_test else _lisp_results
    with (outputs / "serial.log").open("wb") as log:
        terms = Terms(seconds=arguments.case_seconds, deadline=deadline, log=log)
        try:
            for result in run(arguments, terms):
                results.append(result)
                if result.reason:
                    place = f"{result.file}:{result.line}"
                    print(printable(f"{place}: {result.case}: {result.status}: {result.reason}"))
        except InputError as error:
            # Bazel does not pass on a test's exit status.
            (outputs / "usage-error.txt").write_text(str(error))
            print(f"{arguments.name}: {error}")
            return error.status

    save_results(results, outputs / "results.json")
    write_junit(results, Path(os.environ["XML_OUTPUT_FILE"]))
    if not results:
        print(f"{arguments.name} has no such case")
        return ExitStatus.WRONG_INPUT
    return exit_status(results)


if __name__ == "__main__":
    sys.exit(main())
