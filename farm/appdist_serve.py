"""`./hh appdist serve` and `./hh appdist relay`."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from appdist.admin import stations
from appdist.admin.provisioning import check_line
from appdist.admin.registry import open_registry
from farm.appdist_page import Door, serving_page
from farm.workspace import Workspace, say
from hil.results import ExitStatus


def built_server(workspace: Workspace) -> Path:
    return workspace.build("//appdist/server:sparrowd") / "appdist/server/sparrowd"


def built_relay(workspace: Workspace) -> Path:
    return workspace.build("//appdist/relay", "//platforms/boards/bluegiga:full_hhi")


def _until_it_ends(station: stations.Station) -> ExitStatus:
    with suppress(KeyboardInterrupt):
        return ExitStatus.UNTESTED if station.process.wait() else ExitStatus.ALL_WELL
    return ExitStatus.ALL_WELL


def serve(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    door = Door(
        arguments.web_address, arguments.web_port, arguments.password_file, arguments.certificate
    )
    door.password()
    options = [f"--address={arguments.address}", *(f"--serial={it}" for it in arguments.serial)]
    options += [f"--quota={arguments.quota}"] if arguments.quota else []
    program = built_server(workspace)
    with open_registry(arguments.fleet, create=True) as registry:
        with (
            stations.server(program, arguments.fleet, arguments.port, options) as server,
            serving_page(arguments.fleet, door) as url,
        ):
            say(f"serving units on {arguments.address} port {server.port}, and the page at {url}")
            status = _until_it_ends(server)
        registry.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # So the database's file alone is whole.
    return status


def relay(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    address, port = arguments.server
    check_line(f"tcp {address} {port}")
    check_line(f"tcp {arguments.address} 1")
    with stations.relay(
        built_relay(workspace), (address, int(port)), (arguments.address, arguments.port)
    ) as station:
        say(f"relaying from {arguments.address} port {station.port}")
        return _until_it_ends(station)
