"""`./hh hil offline`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.hil.rig_options import add_unit
from support.exit_status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--reason", default="", metavar="TEXT")
    add_unit(parser)


def run(workspace: Workspace, arguments: Namespace) -> int:
    from hil.rig.rig_file import read_rig
    from hil.rig.upkeep import take_offline

    take_offline(read_rig(workspace.rig_file(arguments.rigs)), arguments.id, arguments.reason)
    return ExitStatus.OK


COMMAND = Command("offline", "take a unit out of use", run, add_options)
