"""`./hh build`, `./hh bazel` and `./hh setup`."""

from argparse import Namespace

from farm.setup import LINTERS, MICROPYTHON
from farm.workspace import Workspace, replace_file
from support.exit_status import ExitStatus
from support.terminal import say


def build(workspace: Workspace, _: Namespace) -> ExitStatus:
    bundle = workspace.build("//:bundle") / "bundle"
    for pattern in ("bin/*", "*/*.elf", "*/*.bin"):
        for path in bundle.glob(pattern):
            replace_file(path, workspace.out / path.relative_to(bundle))
    say(f"wrote bin, firmware and field in {workspace.out}")
    return ExitStatus.ALL_WELL


def bazel(workspace: Workspace, arguments: Namespace) -> None:
    workspace.bazel.replace_this_process(arguments.words)


def setup(workspace: Workspace, _: Namespace) -> ExitStatus:
    workspace.bazel.ask("version")
    workspace.installer.conda_environment(LINTERS)
    workspace.installer.conda_environment(MICROPYTHON)
    say("all is installed")
    return ExitStatus.ALL_WELL
