"""`./hh hil watch`."""

from argparse import Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_rigs
from support.exit_status import ExitStatus


def run(workspace: Workspace, arguments: Namespace) -> int:
    from hil.rig.nightly import check_last_night
    from hil.rig.rig_file import read_rig

    print(check_last_night(read_rig(workspace.rig_file(arguments.rigs))))
    return ExitStatus.OK


COMMAND = Command("watch", "report a missed nightly run", run, add_rigs)
