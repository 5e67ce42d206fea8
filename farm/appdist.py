"""`./hh appdist`: the commands that it shares with the server's archive, and the relay."""

from argparse import Namespace
from pathlib import Path

from appdist.admin import stations
from appdist.admin.provisioning import check_line
from appdist.cli.services import wait_for_end
from farm.workspace import Workspace
from support.exit_status import ExitStatus
from support.terminal import say


def built_server(workspace: Workspace) -> Path:
    return workspace.build("//appdist/server:sparrowd") / "appdist/server/sparrowd"


def built_relay(workspace: Workspace) -> Path:
    return workspace.build("//appdist/relay", "//platforms/boards/bluegiga:full_hhi")


def administer(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    arguments.find_sparrowd = lambda: built_server(workspace)
    return ExitStatus(arguments.run(arguments))


def relay(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    address, port = arguments.server
    check_line(f"tcp {address} {port}")
    check_line(f"tcp {arguments.address} 1")
    with stations.relay(
        built_relay(workspace), (address, int(port)), (arguments.address, arguments.port)
    ) as station:
        say(f"relaying from {arguments.address} port {station.port}")
        return wait_for_end(station.process)
