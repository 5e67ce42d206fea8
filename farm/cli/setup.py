"""`./hh setup`."""

from argparse import Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from support.exit_status import ExitStatus
from support.packages import (
    FOR_BENCHMARKS,
    FOR_BUILDS,
    FOR_FUZZING,
    FOR_TESTS,
    LINTERS,
    MICROPYTHON,
)
from support.terminal import say


def run(workspace: Workspace, _arguments: Namespace) -> int:
    workspace.bazel.ask("version")
    workspace.installer.conda_environment(LINTERS)
    workspace.installer.conda_environment(MICROPYTHON)
    say("all is installed")
    return ExitStatus.OK


COMMAND = Command(
    "setup",
    "only install what is missing",
    run,
    packages=[*FOR_BUILDS, *FOR_TESTS, *FOR_BENCHMARKS, *FOR_FUZZING],
)
