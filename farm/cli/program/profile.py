"""`./hh profile`."""

from argparse import Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.program.target_options import add_target_options, chosen_target


def run(workspace: Workspace, arguments: Namespace) -> int:
    from tools.profile.report import FILES, profile_program

    folder = workspace.reports(*FILES, name="profile")
    program, unit = chosen_target(workspace, arguments, is_profiler=True)
    return profile_program(program, unit, folder)


COMMAND = Command(
    "profile", "count a program's lines, calls and allocation", run, add_target_options
)
