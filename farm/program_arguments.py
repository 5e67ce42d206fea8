"""The commands that work on a user's own program."""

import argparse
from pathlib import Path

from appdist.cli.steps import add_fleet_folder
from farm.options import add_command, add_defines, add_filters, add_rigs
from support.options import Commands, within


def _add_on_board(commands: Commands, name: str, summary: str) -> argparse.ArgumentParser:
    parser = add_command(commands, name, f"{name}:{name}", summary)
    parser.add_argument("files", nargs="+", metavar="FILE.hl")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--board", default="host", metavar="B", help="default: host")
    where.add_argument("--rig", metavar="ID", help="an attached unit")
    add_rigs(parser)
    parser.add_argument("--config", default="full", metavar="C", help="default: full")
    add_defines(parser)
    return parser


def add_program_commands(commands: Commands) -> None:
    run = _add_on_board(commands, "run", "compile a program and run it on a board")
    run.add_argument("--scenario", type=Path, metavar="FILE", help="run it in the simulated box")

    check = _add_on_board(commands, "check", "run a program's def-test cases")
    add_filters(check, case="N")
    check.add_argument(
        "--seconds",
        type=within(float, 0.1, 86400),
        default=10,
        metavar="S",
        help="for each case (default: 10)",
    )

    _add_on_board(commands, "profile", "count a program's lines, calls and allocation")

    coverage = add_command(commands, "coverage", "coverage:coverage", "show what the tests reach")
    coverage.add_argument("files", nargs="*", metavar="FILE.hl", help="default: the library")
    add_defines(coverage)

    explain = add_command(
        commands, "explain", "explain:explain", "turn a device's report into a backtrace"
    )
    explain.add_argument("report", nargs="*", metavar="REPORT", help="default: standard input")
    explain.add_argument(
        "--debug",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a .lines file or a folder of them (default: this folder, and the fleet)",
    )
    add_fleet_folder(explain)

    doc = add_command(commands, "doc", "doc:doc", "print an entry of the reference manual")
    doc.add_argument("name", nargs="?", metavar="NAME", help="with none, write the whole manual")
