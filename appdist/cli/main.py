"""`hedgehog-appdist`, the command of the server's archive."""

import argparse
from collections.abc import Callable
from pathlib import Path

from appdist.cli import backups, builds, reports, services, units
from appdist.cli.subcommands import AddSubcommand, add_fleet_folder
from support.command import run_command
from support.exit_status import ExitStatus

_FLEET = Path("/var/lib/hedgehog/fleet")


def add_all_subcommands(add_subcommand: AddSubcommand) -> None:
    for module in (services, units, builds, reports, backups):
        module.add_subcommands(add_subcommand)


def main(sparrowd: Path) -> int:
    parser = argparse.ArgumentParser(description="Serves and administers a fleet of units.")
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def add_subcommand(
        name: str, run: Callable[[argparse.Namespace], ExitStatus], summary: str
    ) -> argparse.ArgumentParser:
        step = steps.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        step.set_defaults(run=run, find_sparrowd=lambda: sparrowd)
        add_fleet_folder(step, _FLEET)
        return step

    add_all_subcommands(add_subcommand)
    arguments = parser.parse_args()
    return run_command(lambda: arguments.run(arguments))
