"""`./hh coverage`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_defines


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE.hl", help="default: the library")
    add_defines(parser)


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.bazel.built_tools import tools_for
    from tools.coverage.report import FILES, report_coverage
    from tools.program.target_tools import UserProgram

    folder = workspace.reports(*FILES, name="coverage")
    tools = tools_for(workspace, "host", "full", is_profiler=True)
    return report_coverage(UserProgram(tools, arguments.files, arguments.defines), folder)


COMMAND = Command("coverage", "show what the tests reach", run, add_options)
