"""The commands that only print."""

import csv
import signal
import sys
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress
from datetime import UTC, datetime

from appdist.admin import measurements, rollouts
from appdist.admin.registry import open_registry
from appdist.admin.status import format_time, last_failure, state_of, traffic_of
from appdist.cli.subcommands import AddSubcommand
from support.exit_status import ExitStatus
from support.terminal import print_columns
from support.text import printable

_STATUS_HEADINGS = [
    *("serial", "board", "group", "interpreter", "assigned", "running", "last contact", "state"),
    *("failures", "last failure", "traffic"),
]


def _exit_on_broken_pipe() -> None:
    """Exits quietly when the reader closes the pipe, as other Unix commands do under `head`."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)


def _status(arguments: Namespace) -> ExitStatus:
    columns = ["serial", "board", "group_name", "interpreter", "assigned", "running"]
    with open_registry(arguments.fleet) as registry:
        units, current = registry.units(), rollouts.current(registry)
    rows = [
        [
            *(unit[column] or "" for column in columns),
            format_time(unit["contact"]),
            state_of(unit).text,
            str(unit["failures"]),
            last_failure(unit),
            traffic_of(unit),
        ]
        for unit in units
    ]
    _exit_on_broken_pipe()
    print_columns([_STATUS_HEADINGS, *rows])
    for rollout in current:
        print(f"\n{rollout}")
        for number, stage in enumerate(rollout.stages, 1):
            print(
                f"  stage {number}, up to {stage.percent}%: {stage.healthy} of {stage.units}"
                f" healthy, {stage.failed} failed, {stage.waiting} waiting"
            )
    has_halted = any(rollout.is_halted for rollout in current)
    return ExitStatus.FAILED if has_halted else ExitStatus.OK


def _history(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        changes = registry.rows("SELECT time, who, what FROM changes ORDER BY time, id")
    _exit_on_broken_pipe()
    for when, who, what in changes:
        print(printable(f"{format_time(when)} {who}: {what}"))
    return ExitStatus.OK


def _export(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        units = [unit for unit in registry.units() if not unit["is_revoked"]]
    _exit_on_broken_pipe()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["serial", "board", "configuration", "interpreter version", "traffic"])
    writer.writerows(
        [unit["serial"], unit["board"], "full", unit["interpreter"], traffic_of(unit)]
        for unit in units
    )
    return ExitStatus.OK


def _since(text: str) -> tuple[int, int]:
    """Parses --since into the id to start after and the time to start at."""
    try:
        if text.isdecimal() and int(text) < 1 << 63:
            return int(text), 0
        when = datetime.fromisoformat(text)
        return 0, int(when.replace(tzinfo=when.tzinfo or UTC).timestamp())
    except ValueError:
        raise ArgumentTypeError("must be an id, or a time such as 2027-03-01T12:00Z") from None


def _measurements(arguments: Namespace) -> ExitStatus:
    after, received_from = arguments.since
    writer = csv.writer(sys.stdout, lineterminator="\n")
    _exit_on_broken_pipe()
    ignored_errors = [KeyboardInterrupt] if arguments.follow else []
    with open_registry(arguments.fleet) as registry, suppress(*ignored_errors):
        if arguments.csv:
            writer.writerow(measurements.CSV_HEADINGS)
            sys.stdout.flush()
        for batch in measurements.batches(registry, after, received_from, arguments.follow):
            for measurement in batch:
                if arguments.csv:
                    writer.writerows(measurement.as_csv_rows())
                else:
                    print(measurement.as_json())
            sys.stdout.flush()
    return ExitStatus.OK


def add_subcommands(add_subcommand: AddSubcommand) -> None:
    add_subcommand(
        "status", _status, "list the units and roll-outs; exit 1 if a roll-out has halted"
    )
    add_subcommand("history", _history, "list who has changed what, and when")
    add_subcommand("export", _export, "print the fleet file, for matrix --fleet or publish --units")
    parser = add_subcommand("measurements", _measurements, "print measurements, as lines of JSON")
    parser.add_argument(
        "--since",
        type=_since,
        default=(0, 0),
        metavar="ID|TIME",
        help="only those after this id, or received from this time on (UTC unless it says)",
    )
    parser.add_argument("--follow", action="store_true", help="go on printing them as they come")
    parser.add_argument("--csv", action="store_true", help="print CSV, with a row for each field")
