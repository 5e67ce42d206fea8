"""Checks that random programs do the same however they are optimised, and wherever they run.

./hh bazel run //tests/differential:compare -- --programs 10000
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from hil.link.firmware import Firmware
from hil.run.attempt import Ending, RunLimits, attempt
from qemu.emulators import serial_board
from tests.differential.programs import Program

PASSES = ["inline", "fold", "propagate", "evaluate", "share", "prune", "outline"]
ARM_BOARDS = ["mps2-an385", "aplicom", "bluegiga", "netduinoplus2"]
LIMITS = RunLimits(seconds=30)


def behaviour(compiler, board, folder, options):
    """Compiles and runs the program. Returns its output, and the name of its error if it failed."""
    command = [
        compiler,
        "--board",
        board.firmware.board,
        *options,
        "-o",
        folder / "a.hlo",
        folder / "a.hl",
    ]
    subprocess.run(command, check=True)
    outcome = attempt(board, (folder / "a.hlo").read_bytes(), LIMITS)
    assert outcome.ending in (Ending.FINISHED, Ending.FAILED), (outcome, options)
    return outcome.output, outcome.error and outcome.error.name


def board_named(name):
    return serial_board(Firmware.load(Path(f"platforms/boards/{name}/{name}-full.json")))


def compare(compiler, seeds):
    """Compares each seed's program across optimiser settings. The first one also runs on ARM."""
    tally = Counter()
    arm = ARM_BOARDS[seeds[0] // len(seeds) % len(ARM_BOARDS)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        board_named("host") as host,
        board_named(arm) as arm_board,
    ):
        for seed in seeds:
            Path(scratch, "a.hl").write_text(Program(seed).text())
            run = partial(behaviour, compiler, folder=Path(scratch))
            expected = run(host, options=["-O0"])
            tally[expected[1] or "ended normally"] += 1
            three_passes = ",".join(random.Random(seed).sample(PASSES, 3))
            one_pass = PASSES[seed % len(PASSES)]
            options = ["-O2", "-Os", f"--passes={one_pass}", f"--passes={three_passes}"]
            variants = [(host, option) for option in options]
            if seed == seeds[0]:
                variants.append((arm_board, "-O2"))
                tally["runs on ARM"] += 1
            for board, option in variants:
                if (actual := run(board, options=[option])) != expected:
                    print(
                        f"seed {seed}, {option} on {board.firmware.board}: {actual}, not {expected}"
                    )
                    tally["differences"] += 1
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--on-arm", type=int, default=20, metavar="N", help="one program in N")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--compiler", default="compiler/hhc")
    parser.add_argument("--show", type=int, metavar="SEED", help="print that program")
    arguments = parser.parse_args()
    if arguments.show is not None:
        print(Program(arguments.show).text())
        return 0
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.programs)
    with ProcessPoolExecutor() as pool:
        size = arguments.on_arm
        batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
        tally = sum(pool.map(partial(compare, arguments.compiler), batches), Counter())
    print(f"{len(seeds)} programs, {tally['differences']} differences: {dict(tally)}")
    return 1 if tally["differences"] or not tally["ended normally"] else 0


if __name__ == "__main__":
    sys.exit(main())
