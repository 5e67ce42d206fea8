"""`./hh release withdraw`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from support.exit_status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", required=True, metavar="TEXT")
    parser.add_argument("version", metavar="VERSION", help="with no letter, all its letters")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from versions.ledger import LEDGER
    from versions.retirement import withdraw

    withdraw(workspace.root / LEDGER, arguments.version, arguments.reason)
    return ExitStatus.OK


COMMAND = Command(
    "withdraw", "stop recommending a release", run, add_options, works_in_projects=False
)
