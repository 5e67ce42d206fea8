"""`./hh release verify`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.releases.cut import verify

    return verify(workspace, arguments.version)


COMMAND = Command(
    "verify",
    "rebuild a release with no cache, and compare",
    run,
    add_options,
    works_in_projects=False,
)
