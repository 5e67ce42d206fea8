"""`./hh release cut`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_rigs


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", default="HEAD", metavar="COMMIT", help="default: HEAD")
    add_rigs(parser, "the rig file, if it keeps its history in a place of its own")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.releases.cut import cut

    return cut(workspace, arguments.commit, arguments.rigs)


COMMAND = Command("cut", "release a commit", run, add_options, works_in_projects=False)
