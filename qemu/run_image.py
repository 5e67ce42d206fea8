"""The program behind each `hh_binary`: runs an image on an emulated board."""

import json
import sys
from pathlib import Path

from hil.attempt import Ending, Terms, attempt
from hil.board import RigError
from hil.firmware import Firmware
from hil.suite import LineTable
from hil.verdict import backtrace, describe
from qemu.board import EmulatedBoard
from support.exit_status import ExitStatus
from support.text import printable, write_through


def main(description: Path, image: Path) -> ExitStatus:
    terms = Terms(on_output=write_through)
    try:
        with EmulatedBoard(Firmware.load(description)) as board:
            outcome = attempt(board, image.read_bytes(), terms)
    except (RigError, KeyboardInterrupt) as error:
        print(printable(str(error) or "interrupted"), file=sys.stderr)
        return ExitStatus.UNTESTED
    if outcome.ending is Ending.FINISHED:
        return ExitStatus.ALL_WELL
    lines = LineTable.of(json.loads(Path(f"{image}.lines").read_bytes()))
    print(printable(backtrace(describe(outcome, terms), lines, outcome.offsets)), file=sys.stderr)
    return ExitStatus.FAILED


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:3])))
