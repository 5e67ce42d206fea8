"""`./hh merge`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_comparison
from support.packages import FOR_REPORTS


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "places", nargs="+", type=Path, metavar="DIR", help="searched for report.json"
    )
    add_comparison(parser)


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.runs.merge import merge

    return merge(workspace, arguments.places, arguments.baseline, arguments.max_growth)


COMMAND = Command("merge", "join the reports of all shards", run, add_options, packages=FOR_REPORTS)
