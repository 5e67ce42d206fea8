"""`./hh hil status`."""

from argparse import Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_rigs
from support.exit_status import ExitStatus


def run(workspace: Workspace, arguments: Namespace) -> int:
    from hil.rig.rig_file import read_rig
    from hil.rig.upkeep import print_status

    print_status(read_rig(workspace.rig_file(arguments.rigs)))
    return ExitStatus.OK


COMMAND = Command("status", "show who holds what", run, add_rigs)
