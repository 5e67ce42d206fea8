"""`./hh hil unreserve`."""

from argparse import Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.hil.rig_options import add_unit
from support.exit_status import ExitStatus


def run(workspace: Workspace, arguments: Namespace) -> int:
    from hil.rig.locks import RESERVED
    from hil.rig.rig_file import read_rig
    from hil.rig.upkeep import remove_mark

    remove_mark(read_rig(workspace.rig_file(arguments.rigs)), arguments.id, RESERVED)
    return ExitStatus.OK


COMMAND = Command("unreserve", "end a reservation", run, add_unit)
