"""The commands that run until they are stopped: serve and forward.

Each imports its outside library only when it runs, so that the other commands do not need it.
"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from appdist.admin import processes
from appdist.admin.processes import wait_for_exit
from appdist.admin.registry import open_registry
from appdist.cli.subcommands import AddSubcommand
from support.errors import InputError
from support.exit_status import ExitStatus
from support.options import within
from support.terminal import say

PORT = within(int, 0, 65535)


def _read_password(path: Path | None) -> str | None:
    try:
        return path.read_text("utf-8-sig").strip() if path else None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read the password in {path}: {error}") from error


def _serve(arguments: Namespace) -> ExitStatus:
    """Runs the server and its page.

    The caller must set `arguments.find_sparrowd`, a function that returns the path of the server's
    program.
    """
    from appdist.web.server import WebSettings, serving_page

    password = _read_password(arguments.password_file)
    web = WebSettings(arguments.web_address, arguments.web_port, password, arguments.certificate)
    options = [f"--address={arguments.address}", *(f"--serial={path}" for path in arguments.serial)]
    if arguments.quota:
        options.append(f"--quota={arguments.quota}")
    program = arguments.find_sparrowd()
    with open_registry(arguments.fleet, create=True) as registry:
        with (
            processes.server(program, arguments.fleet, arguments.port, options) as server,
            serving_page(arguments.fleet, web) as url,
        ):
            say(f"serving units on {arguments.address} port {server.port}, and the page at {url}")
            status = wait_for_exit(server.process)
        # Empty the write-ahead log, so that the database file alone holds everything.
        registry.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return status


def _forward(arguments: Namespace) -> ExitStatus:
    from appdist.admin import forwarding

    password = _read_password(arguments.password_file)
    broker = forwarding.broker_at(arguments.broker, password, arguments.ca_file)
    with open_registry(arguments.fleet) as registry, suppress(KeyboardInterrupt):
        forwarding.forward(registry, broker)
    return ExitStatus.OK


def add_address(parser: ArgumentParser, prefix: str, port: int) -> None:
    default = "default: %(default)s"
    parser.add_argument(
        f"--{prefix}address", default=processes.LOOPBACK, metavar="ADDRESS", help=default
    )
    parser.add_argument(f"--{prefix}port", type=PORT, default=port, metavar="PORT", help=default)


def add_subcommands(add_subcommand: AddSubcommand) -> None:
    parser = add_subcommand("serve", _serve, "run the servers and their page")
    add_address(parser, "", 7400)
    parser.add_argument(
        "--serial", action="append", default=[], metavar="PATH", help="also serve this serial port"
    )
    parser.add_argument(
        "--quota",
        type=within(int, 1, 65535),
        metavar="MIB",
        help="of measurements, for each unit and day (default: 16)",
    )
    add_address(parser, "web-", 7480)
    parser.add_argument(
        "--password-file", type=Path, metavar="FILE", help="for the page; needed beyond loopback"
    )
    parser.add_argument(
        "--certificate", type=Path, metavar="FILE.pem", help="with its key; needed beyond loopback"
    )

    parser = add_subcommand(
        "forward", _forward, "send all measurements to an MQTT broker, as they come"
    )
    parser.add_argument("broker", metavar="mqtts://[USER@]HOST[:PORT][/TOPIC]")
    parser.add_argument("--password-file", type=Path, metavar="FILE", help="the password of USER")
    parser.add_argument(
        "--ca-file", type=Path, metavar="FILE.pem", help="trust this in place of the system's list"
    )
