"""The commands backup and restore."""

from argparse import Namespace
from pathlib import Path

from appdist.admin import rollouts
from appdist.admin.backup import back_up, restore
from appdist.admin.registry import open_registry
from appdist.cli.subcommands import AddSubcommand
from support.exit_status import ExitStatus
from support.terminal import say


def _backup(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        back_up(registry, arguments.file)
    say(f"{arguments.file} holds every unit's key, so keep it private")
    return ExitStatus.OK


def _restore(arguments: Namespace) -> ExitStatus:
    if kept := restore(arguments.fleet, arguments.file):
        say(f"the fleet as it was is backed up in {kept}")
    else:
        say("the keys are those of the backup: enrol, renew and revoke again what you did since")
    with open_registry(arguments.fleet) as registry:
        for rollout in rollouts.current(registry):
            if rollout.state == "paused":
                say(f"{rollout}; resume it or roll it back")
    return ExitStatus.OK


def add_subcommands(add_subcommand: AddSubcommand) -> None:
    for parser in (
        add_subcommand("backup", _backup, "copy the whole fleet into one file"),
        add_subcommand("restore", _restore, "take the fleet back to a backup"),
    ):
        parser.add_argument("file", type=Path, metavar="FILE")
