"""The program behind each SUITE.BOARD.CONFIG test."""

import argparse
import math
import os
import sys
import time
from pathlib import Path

from hil.attempt import Terms
from hil.board import RigError
from hil.cc_cases import list_cases
from hil.firmware import Firmware
from hil.fit import Reference
from hil.junit import write_junit
from hil.results import ExitStatus, exit_status, save_results
from hil.runner import SuiteRun
from hil.skips import allow_skips, read_skips
from hil.suite import load_cases
from hil.text import printable
from qemu.board import EmulatedBoard

# Kept back from Bazel's limit, which would end the test with no results at all.
_SECONDS_TO_REPORT = 60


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

    target, large = (
        getattr(arguments, it) or [arguments.google_test, None] for it in ("target", "reference")
    )
    outputs = Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"])
    seconds = float(os.environ.get("TEST_TIMEOUT", math.inf))
    deadline = time.monotonic() + max(seconds - _SECONDS_TO_REPORT, seconds / 2)
    results = []
    with (
        EmulatedBoard(Firmware.load(target[0])) as board,
        EmulatedBoard(Firmware.load(large[0])) as large_board,
        (outputs / "serial.log").open("wb") as log,
    ):
        terms = Terms(seconds=arguments.case_seconds, deadline=deadline, log=log)
        reference = Reference(large_board, load_cases(large[1]) if large[1] else [])
        cases = load_cases(target[1]) if target[1] else list_cases(board, terms)
        if not cases:
            raise RigError("it has no cases")
        cases = [case for case in cases if not arguments.case or case.name in arguments.case]
        cases = allow_skips(cases, read_skips(arguments.skips) if arguments.skips else [])
        for result in SuiteRun(arguments.name, board, reference, terms).run(cases):
            results.append(result)
            if result.reason:
                place = f"{result.file}:{result.line}"
                print(printable(f"{place}: {result.case}: {result.status}: {result.reason}"))

    save_results(results, outputs / "results.json")
    write_junit(results, Path(os.environ["XML_OUTPUT_FILE"]))
    if not results:
        print(f"{arguments.name} has no such case")
        return ExitStatus.WRONG_INPUT
    return exit_status(results)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RigError as error:
        print(printable(str(error)))
        sys.exit(ExitStatus.UNTESTED)
