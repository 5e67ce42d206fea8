"""`./hh hil doctor`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_filters, add_rigs


def add_options(parser: ArgumentParser) -> None:
    add_rigs(parser)
    add_filters(parser, unit="ID")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.runs.lab import open_lab
    from hil.rig.upkeep import print_faults

    with open_lab(workspace, workspace.rig_file(arguments.rigs), units=arguments.unit) as lab:
        return print_faults(lab)


COMMAND = Command("doctor", "check each unit, and say how to fix it", run, add_options)
