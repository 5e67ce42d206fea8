"""`./hh release check`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", metavar="COMMIT", help="default: the working tree")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.releases.gate import check

    return check(workspace, arguments.commit)


COMMAND = Command("check", "judge the declared version", run, add_options, works_in_projects=False)
