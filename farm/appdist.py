"""The commands of `./hh appdist` that only read or change the database."""

import csv
import json
import re
import sys
from argparse import Namespace
from collections.abc import Sequence

from appdist.admin.fields import from_json, parse_fields
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Registry, Scope, open_registry
from farm.appdist_page import condition_of, moment
from farm.rendering import print_table
from farm.workspace import HOME, Workspace, check_known, say
from hil.errors import InputError
from hil.results import ExitStatus
from versions.ledger import LEDGER, Release, read_ledger

_MOST_NAMED = 5


def field_interpreters(ledger: Sequence[Release], board: str) -> list[str]:
    """The oldest first."""
    having = {
        it.version.numbers
        for it in ledger
        if f"{board}-field.elf" in it.firmware and not it.withdrawn
    }
    return [str(it) for it in sorted(having)]


def enrol(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    ledger, board = read_ledger(HOME / LEDGER), arguments.board
    check_known(
        "board", [board], {name.rpartition("-")[0] for it in ledger for name in it.firmware}
    )
    interpreters = field_interpreters(ledger, board)
    if not interpreters:
        raise InputError(
            f"{board} has no field firmware: with no driver for a hardware random source, and no "
            "persistent counter, it could not tell a replayed message from a new one after a reset"
        )
    interpreter = arguments.interpreter or interpreters[-1]
    check_known("interpreter with field firmware", [interpreter], interpreters)
    identities = [Identity(it, " ".join(arguments.line.split())) for it in arguments.serials]
    with open_registry(arguments.fleet, create=True) as registry:
        registry.enrol(identities, board, interpreter, arguments.group, arguments.renew)
        for serial in arguments.serials:
            print(registry.page_of(serial))
    say(f"each page holds its unit's key; it goes with {board}-field of release {interpreter}")
    return ExitStatus.ALL_WELL


def _scope(arguments: Namespace) -> Scope:
    return Scope(arguments.unit, arguments.group)


def _tell_of_assignment(registry: Registry, scope: Scope, name: str) -> ExitStatus:
    say(f"{scope} is assigned {name}")
    if lacking := registry.lacking_an_image(scope):
        named = ", ".join(lacking[:_MOST_NAMED]) + ", ..." * (len(lacking) > _MOST_NAMED)
        say(f"it has no image for {len(lacking)} of the units, which keep what they run: {named}")
    return ExitStatus.FAILED if lacking else ExitStatus.ALL_WELL


def assign(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        name = registry.assign(arguments.name, _scope(arguments), arguments.trial_seconds)
        return _tell_of_assignment(registry, _scope(arguments), name)


def rollback(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        return _tell_of_assignment(
            registry, _scope(arguments), registry.roll_back(_scope(arguments))
        )


def configure(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.configure(_scope(arguments), parse_fields(arguments.fields))
    return ExitStatus.ALL_WELL


def send(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.send(_scope(arguments), arguments.format, parse_fields(arguments.fields))
    return ExitStatus.ALL_WELL


def status(_: Workspace, arguments: Namespace) -> ExitStatus:
    columns = ["serial", "board", "group_name", "interpreter", "assigned", "running"]
    with open_registry(arguments.fleet) as registry:
        rows = [
            [
                *(it[key] or "" for key in columns),
                moment(it["contact"]),
                condition_of(it),
                it["failure"] or "",
            ]
            for it in registry.units()
        ]
    heads = [
        "serial",
        "board",
        "group",
        "interpreter",
        "assigned",
        "running",
        "last contact",
        "state",
        "last failure",
    ]
    print_table("Units", heads, rows)
    return ExitStatus.ALL_WELL


def export(_: Workspace, arguments: Namespace) -> ExitStatus:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    with open_registry(arguments.fleet) as registry:
        writer.writerow(["serial", "board", "configuration", "interpreter version"])
        for unit in registry.units():
            # The unit itself has said this, and a spreadsheet must not take it for a formula.
            version = re.sub(r"[^\d.]", "?", unit["interpreter"])
            writer.writerow([unit["serial"], unit["board"], "full", version])
    return ExitStatus.ALL_WELL


def measurements(_: Workspace, arguments: Namespace) -> ExitStatus:
    sql = (
        "SELECT serial, received, format, fields FROM measurements JOIN units ON units.id = unit"
        " ORDER BY measurements.id"
    )
    with open_registry(arguments.fleet) as registry:
        for row in registry.connection.execute(sql):
            fields = {
                key: it
                if isinstance(it, int)
                else {"text": it.decode(errors="backslashreplace"), "hex": it.hex()}
                for key, it in from_json(row["fields"]).items()
            }
            print(json.dumps(dict(row) | {"received": moment(row["received"]), "fields": fields}))
    return ExitStatus.ALL_WELL
