"""`./hh release retire`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from support.exit_status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help="with no letter, all its letters")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from versions.ledger import LEDGER
    from versions.retirement import retire

    retire(workspace.root / LEDGER, arguments.version)
    return ExitStatus.OK


COMMAND = Command(
    "retire", "keep a release out of the default matrix", run, add_options, works_in_projects=False
)
