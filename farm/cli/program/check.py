"""`./hh check`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_filters
from farm.cli.program.target_options import add_target_options, chosen_target
from support.options import within


def add_options(parser: ArgumentParser) -> None:
    add_target_options(parser)
    add_filters(parser, case="N")
    parser.add_argument(
        "--seconds",
        type=within(float, 0.1, 86400),
        default=10,
        metavar="S",
        help="for each case (default: 10)",
    )


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.bazel.built_tools import tools_for
    from tools.program.check import check_program

    program, unit = chosen_target(workspace, arguments)
    host = tools_for(workspace, "host", "minimal" if arguments.config == "minimal" else "full")
    return check_program(program, unit, host, workspace.root, arguments.case, arguments.seconds)


COMMAND = Command("check", "run a program's def-test cases", run, add_options)
