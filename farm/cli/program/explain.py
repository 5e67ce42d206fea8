"""`./hh explain`."""

from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

from appdist.cli.subcommands import add_fleet_folder
from farm.bazel.workspace import Workspace
from farm.cli.command import Command


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("report", nargs="*", metavar="REPORT", help="default: standard input")
    parser.add_argument(
        "--debug",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="a .lines file or a folder of them (default: this folder, and the fleet)",
    )
    add_fleet_folder(parser)


def run(_workspace: Workspace, arguments: Namespace) -> int:
    from appdist.admin.debug_files import published_debug_files
    from tools.program.explain import debug_files_in, explain

    files = debug_files_in(arguments.debug or sorted(Path().glob("*.lines")))
    published = () if arguments.debug else published_debug_files(arguments.fleet)
    return explain(" ".join(arguments.report), chain(files, published))


COMMAND = Command("explain", "turn a device's report into a backtrace", run, add_options)
