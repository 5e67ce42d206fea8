"""`./hh appdist relay`."""

from argparse import ArgumentParser, Namespace

from appdist.admin import processes
from appdist.admin.provisioning import check_line
from appdist.cli.services import add_address
from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from support.terminal import say


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--server", nargs=2, default=["127.0.0.1", "7400"], metavar=("ADDRESS", "PORT")
    )
    add_address(parser, "", 7401)


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.bazel.built_tools import built_relay

    address, port = arguments.server
    check_line(f"tcp {address} {port}")
    check_line(f"tcp {arguments.address} 1")
    upstream, listen = (address, int(port)), (arguments.address, arguments.port)
    with processes.relay(built_relay(workspace), upstream, listen) as station:
        say(f"relaying from {arguments.address} port {station.port}")
        return processes.wait_for_exit(station.process)


COMMAND = Command("relay", "run a relay station on an emulated bluegiga", run, add_options)
