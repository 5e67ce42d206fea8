"""`./hh hil reserve`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.hil.rig_options import MINUTES, add_unit
from support.exit_status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--minutes", type=MINUTES, default=60, metavar="N", help="default: 60")
    parser.add_argument("--reason", default="", metavar="TEXT")
    add_unit(parser)


def run(workspace: Workspace, arguments: Namespace) -> int:
    from hil.rig.rig_file import read_rig
    from hil.rig.upkeep import reserve

    rig = read_rig(workspace.rig_file(arguments.rigs))
    reserve(rig, arguments.id, arguments.reason, arguments.minutes * 60)
    return ExitStatus.OK


COMMAND = Command("reserve", "keep runs off a unit for a time", run, add_options)
