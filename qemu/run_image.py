"""The program behind each `hh_binary`: runs an image on an emulated board."""

import json
import sys
from pathlib import Path

from hil.link.board import RigError
from hil.link.firmware import Firmware
from hil.run.attempt import Ending, RunLimits, attempt
from hil.run.suite import LineTable
from hil.run.verdict import backtrace, describe
from qemu.emulators import serial_board
from support.errors import InputError
from support.exit_status import ExitStatus
from support.text import printable, write_through


def main(description: Path, image: Path) -> ExitStatus:
    limits = RunLimits(on_output=write_through)
    try:
        with serial_board(Firmware.load(description)) as board:
            outcome = attempt(board, image.read_bytes(), limits)
    except (RigError, InputError, KeyboardInterrupt) as error:
        print(printable(str(error) or "interrupted"), file=sys.stderr)
        return ExitStatus.UNTESTED
    if outcome.ending is Ending.FINISHED:
        return ExitStatus.OK
    lines = LineTable.of(json.loads(Path(f"{image}.lines").read_bytes()))
    print(printable(backtrace(describe(outcome, limits), lines, outcome.offsets)), file=sys.stderr)
    return ExitStatus.FAILED


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:3])))
