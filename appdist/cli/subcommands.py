"""Options and warnings that several commands share."""

import sqlite3
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from appdist.admin.registry import Scope
from support.exit_status import ExitStatus
from support.folders import state_folder
from support.terminal import say

_MAX_SERIALS_SHOWN = 5


class AddSubcommand(Protocol):
    """Declares a command that takes `--fleet`."""

    def __call__(
        self, name: str, run: Callable[[Namespace], ExitStatus], summary: str
    ) -> ArgumentParser: ...


def add_fleet_folder(parser: ArgumentParser, default: Path | None = None) -> None:
    parser.add_argument(
        "--fleet",
        type=Path,
        default=default or state_folder() / "fleet",
        metavar="DIR",
        help="the servers' folder (default: %(default)s)",
    )


def add_scope(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group(required=True)
    scope.add_argument("--unit", metavar="SERIAL")
    scope.add_argument("--group", metavar="NAME")


def scope_of(arguments: Namespace) -> Scope:
    return Scope(arguments.unit, arguments.group)


def abbreviated(serials: Sequence[str]) -> str:
    named = ", ".join(serials[:_MAX_SERIALS_SHOWN])
    return f"{named}, ..." if len(serials) > _MAX_SERIALS_SHOWN else named


def warn_of_unencrypted(units: Sequence[sqlite3.Row]) -> None:
    if serials := [unit["serial"] for unit in units if not unit["is_encrypted"]]:
        say(f"anyone on the path can read the traffic of the unencrypted {abbreviated(serials)}")


def report_missing_images(serials: Sequence[str]) -> ExitStatus:
    if not serials:
        return ExitStatus.OK
    named = abbreviated(serials)
    say(f"it has no image for {len(serials)} of the units, which keep what they run: {named}")
    return ExitStatus.FAILED
