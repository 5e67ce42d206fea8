"""The commands of `./hh appdist`, and `./hh demo`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from appdist.cli import services
from appdist.cli.main import add_all_steps
from appdist.cli.steps import add_fleet_folder
from farm import setup
from farm.options import add_command, add_defines, add_group, add_start_scenario
from support.exit_status import ExitStatus
from support.options import Commands, within

_PACKAGES = {"serve": setup.BUILD_PACKAGES, "forward": setup.MQTT_PACKAGES}


def _add_shared_step(
    steps: Commands, name: str, run: Callable[[Namespace], ExitStatus], summary: str
) -> ArgumentParser:
    step = add_command(steps, name, "appdist:administer", summary)
    step.set_defaults(run=run, packages=_PACKAGES.get(name, []))
    add_fleet_folder(step)
    return step


def _add_publish(steps: Commands) -> None:
    summary = "build and test an application for the fleet"
    publish = add_command(steps, "publish", "appdist_publish:publish", summary)
    add_fleet_folder(publish)
    publish.add_argument("name", metavar="APPLICATION")
    publish.add_argument("files", nargs="+", metavar="FILE.hl")
    publish.add_argument(
        "--label", action="append", default=[], metavar="ID=TEXT", help="name a measurement's field"
    )
    add_defines(publish)
    add_start_scenario(publish)
    publish.add_argument(
        "--units", type=Path, metavar="FILE.csv", help="build for these units, as export lists them"
    )
    publish.add_argument(
        "--output", type=Path, metavar="FILE", help="write the build to a file, for import"
    )


def _add_unit_steps(steps: Commands) -> None:
    emulate = add_command(steps, "emulate", "appdist_units:emulate", "run an enrolled unit in QEMU")
    emulate.add_argument(
        "--port",
        type=within(int, 1, 65535),
        metavar="PORT",
        help="of the server on this machine (default: that of the unit's line, or 7400)",
    )
    summary = "write a unit's firmware and key as one file to flash"
    firmware = add_command(
        steps, "firmware", "appdist_units:firmware", summary, setup.FLASH_FILE_PACKAGES
    )
    for step in (emulate, firmware):
        add_fleet_folder(step)
        step.add_argument("unit", metavar="SERIAL|PAGE")
        step.add_argument("--board", metavar="B", help="with the page of a unit enrolled elsewhere")
        step.add_argument("--interpreter", metavar="VERSION", help="the same (default: the latest)")
    firmware.add_argument("file", type=Path, metavar="FILE", help="*.hex or *.bin; for Linux *.tar")


def add_appdist(commands: Commands) -> None:
    steps = add_group(commands, "appdist", "send applications to units in the field")
    add_all_steps(partial(_add_shared_step, steps))
    _add_publish(steps)
    _add_unit_steps(steps)
    summary = "run a relay station on an emulated bluegiga"
    relay = add_command(steps, "relay", "appdist:relay", summary)
    relay.add_argument(
        "--server", nargs=2, default=["127.0.0.1", "7400"], metavar=("ADDRESS", "PORT")
    )
    services.add_address(relay, "", 7401)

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
