"""`./hh run`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.program.target_options import add_target_options, chosen_target


def add_options(parser: ArgumentParser) -> None:
    add_target_options(parser)
    parser.add_argument("--scenario", type=Path, metavar="FILE", help="run it in the simulated box")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from tools.program.run import run_program

    program, unit = chosen_target(workspace, arguments)
    return run_program(program, unit, arguments.scenario, workspace.out / "run/record.jsonl")


COMMAND = Command("run", "compile a program and run it on a board", run, add_options)
