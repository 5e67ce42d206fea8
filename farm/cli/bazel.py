"""`./hh bazel`."""

from argparse import Namespace
from typing import NoReturn

from farm.bazel.workspace import Workspace
from farm.cli.command import Command


def run(workspace: Workspace, arguments: Namespace) -> NoReturn:
    workspace.bazel.replace_this_process(arguments.words)


COMMAND = Command("bazel", "run the pinned Bazel with all that follows", run)
