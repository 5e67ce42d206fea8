"""The commands of `./hh appdist`, and `./hh demo`."""

import argparse
from pathlib import Path

from farm.options import Commands, add_command, add_defines, add_fleet_folder, add_group, within

_PORT = within(int, 0, 65535)


def _add_step(steps: Commands, name: str, function: str, summary: str) -> argparse.ArgumentParser:
    step = add_command(steps, name, function, summary)
    add_fleet_folder(step)
    return step


def _add_scope(step: argparse.ArgumentParser) -> None:
    scope = step.add_mutually_exclusive_group(required=True)
    scope.add_argument("--unit", metavar="SERIAL")
    scope.add_argument("--group", metavar="NAME")


def _add_servers(steps: Commands) -> None:
    serve = _add_step(steps, "serve", "appdist_serve:serve", "run the servers and their page")
    serve.add_argument(
        "--serial", action="append", default=[], metavar="PATH", help="also serve this serial port"
    )
    serve.add_argument(
        "--quota",
        type=within(int, 1, 65535),
        metavar="MIB",
        help="of measurements, for each unit and day (default: 16)",
    )
    serve.add_argument(
        "--web-address", default="127.0.0.1", metavar="ADDRESS", help="default: 127.0.0.1"
    )
    serve.add_argument("--web-port", type=_PORT, default=7480, metavar="PORT", help="default: 7480")
    serve.add_argument(
        "--password-file", type=Path, metavar="FILE", help="for the page; needed beyond loopback"
    )
    serve.add_argument(
        "--certificate", type=Path, metavar="FILE.pem", help="with its key; needed beyond loopback"
    )
    relay = add_command(
        steps, "relay", "appdist_serve:relay", "run a relay station on an emulated bluegiga"
    )
    relay.add_argument(
        "--server", nargs=2, default=["127.0.0.1", "7400"], metavar=("ADDRESS", "PORT")
    )
    for step, port in ((serve, 7400), (relay, 7401)):
        step.add_argument(
            "--address", default="127.0.0.1", metavar="ADDRESS", help="default: 127.0.0.1"
        )
        step.add_argument(
            "--port", type=_PORT, default=port, metavar="PORT", help=f"default: {port}"
        )


def add_appdist(commands: Commands) -> None:
    steps = add_group(commands, "appdist", "send applications to units in the field")
    _add_servers(steps)

    enrol = _add_step(
        steps, "enrol", "appdist:enrol", "give units their keys and provisioning pages"
    )
    enrol.add_argument("serials", nargs="+", metavar="SERIAL")
    enrol.add_argument("--board", required=True, metavar="B")
    enrol.add_argument(
        "--line", required=True, metavar="TEXT", help="such as console, or 'tcp 192.0.2.1 7400'"
    )
    enrol.add_argument(
        "--interpreter", metavar="VERSION", help="default: the latest; --renew keeps the unit's"
    )
    enrol.add_argument("--group", metavar="NAME", help="default: all; --renew keeps the unit's")
    enrol.add_argument("--renew", action="store_true", help="replace the key of an enrolled unit")
    page = _add_step(steps, "page", "appdist:page", "write the provisioning pages of units again")
    revoke = _add_step(steps, "revoke", "appdist:revoke", "refuse the keys of units from now on")
    move = _add_step(steps, "move", "appdist:move", "put units in another group")
    move.add_argument("--group", required=True, metavar="NAME")
    for step in (page, revoke, move):
        step.add_argument("serials", nargs="+", metavar="SERIAL")

    backup = _add_step(steps, "backup", "appdist:backup", "copy the whole fleet into one file")
    restore = _add_step(steps, "restore", "appdist:restore", "take the fleet back to a backup")
    for step in (backup, restore):
        step.add_argument("file", type=Path, metavar="FILE")

    publish = _add_step(
        steps, "publish", "appdist_publish:publish", "build and test an application for the fleet"
    )
    publish.add_argument("name", metavar="APPLICATION")
    publish.add_argument("files", nargs="+", metavar="FILE.hl")
    publish.add_argument(
        "--label", action="append", default=[], metavar="ID=TEXT", help="name a field on the page"
    )
    add_defines(publish)

    assign = _add_step(steps, "assign", "appdist:assign", "have units run a published build")
    assign.add_argument("name", metavar="APPLICATION[@N]")
    assign.add_argument(
        "--trial-seconds",
        type=within(int, 1, 86400),
        default=600,
        metavar="N",
        help="its time to become healthy (default: 600)",
    )
    rollback = _add_step(steps, "rollback", "appdist:rollback", "go back to the last healthy build")
    configure = _add_step(steps, "configure", "appdist:configure", "replace the settings of units")
    send = _add_step(steps, "send", "appdist:send", "queue a message for units")
    send.add_argument("format", type=within(int, 16, 32767), metavar="FORMAT")
    for step in (configure, send):
        step.add_argument("fields", nargs="*", metavar="ID=VALUE")
    for step in (assign, rollback, configure, send):
        _add_scope(step)

    _add_step(steps, "status", "appdist:status", "list the units")
    _add_step(steps, "history", "appdist:history", "list who has changed what, and when")
    _add_step(steps, "export", "appdist:export", "print the fleet file for ./hh matrix --fleet")
    _add_step(
        steps, "measurements", "appdist:measurements", "print all measurements, as lines of JSON"
    )

    demo = add_command(
        commands, "demo", "demo:demo", "update an emulated fleet over the air, and roll it back"
    )
    demo.add_argument(
        "--stay",
        type=within(int, 0, 3600),
        default=0,
        metavar="SECONDS",
        help="keep the page up for so long at the end",
    )
