"""`./hh demo`."""

from argparse import ArgumentParser, Namespace

from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from support.options import within


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--stay",
        type=within(int, 0, 3600),
        default=0,
        metavar="SECONDS",
        help="keep the page up for so long at the end",
    )


def run(workspace: Workspace, arguments: Namespace) -> int:
    from appdist.demo.demo import demo
    from farm.bazel.built_tools import built_relay, built_server
    from farm.bazel.releases import open_releases

    folder = workspace.reports("fleet.html", name="demo")
    sparrowd, relay = built_server(workspace), built_relay(workspace)
    with open_releases(workspace) as releases:
        return demo(releases, sparrowd, relay, folder, arguments.stay)


COMMAND = Command(
    "demo", "update an emulated fleet over the air, and roll it back", run, add_options
)
