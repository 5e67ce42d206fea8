"""The commands of `./hh appdist` that only read or change the database."""

import csv
import json
import sys
from argparse import Namespace
from collections.abc import Sequence

from appdist.admin import backup as backups
from appdist.admin.fields import from_json, parse_fields
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Registry, Scope, open_registry
from farm.appdist_page import condition_of, last_failure, moment
from farm.rendering import print_columns
from farm.workspace import HOME, Workspace, check_known, say
from hil.errors import InputError
from hil.results import ExitStatus
from hil.text import printable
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


def _interpreter_for(board: str, wanted: str | None) -> str:
    ledger = read_ledger(HOME / LEDGER)
    check_known(
        "board", [board], {name.rpartition("-")[0] for it in ledger for name in it.firmware}
    )
    interpreters = field_interpreters(ledger, board)
    if not interpreters:
        raise InputError(
            f"{board} has no field firmware: with no driver for a hardware random source, and no "
            "persistent counter, it could not tell a replayed message from a new one after a reset"
        )
    interpreter = wanted or interpreters[-1]
    check_known("interpreter with field firmware", [interpreter], interpreters)
    return interpreter


def _print_pages(registry: Registry, serials: Sequence[str]) -> None:
    wanted = set(serials)
    units = [unit for unit in registry.units() if unit["serial"] in wanted]
    for serial in serials:
        print(registry.page_of(serial))
    for board, interpreter in sorted({(it["board"], it["interpreter"]) for it in units}):
        say(f"each page holds its unit's key; it goes with {board}-field of release {interpreter}")


def enrol(_: Workspace, arguments: Namespace) -> ExitStatus:
    interpreter = _interpreter_for(arguments.board, arguments.interpreter)
    identities = [Identity(it, " ".join(arguments.line.split())) for it in arguments.serials]
    with open_registry(arguments.fleet, create=not arguments.renew) as registry:
        if arguments.renew:
            registry.renew(identities, arguments.board, arguments.interpreter, arguments.group)
        else:
            group = "all" if arguments.group is None else arguments.group
            registry.enrol(identities, arguments.board, interpreter, group)
        _print_pages(registry, arguments.serials)
    return ExitStatus.ALL_WELL


def page(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        for serial in arguments.serials:
            registry.units_in(Scope(serial))
            if registry.rows("SELECT 1 FROM units WHERE serial = ? AND page IS NULL", serial):
                raise InputError(f"the page of {serial} was not kept; enrol --renew makes another")
        registry.write_pages(arguments.serials)
        _print_pages(registry, arguments.serials)
    return ExitStatus.ALL_WELL


def revoke(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.revoke(arguments.serials)
    return ExitStatus.ALL_WELL


def move(_: Workspace, arguments: Namespace) -> ExitStatus:
    moved = set(arguments.serials)
    with open_registry(arguments.fleet) as registry:
        registry.move(arguments.serials, arguments.group)
        units = [it for it in registry.units() if it["serial"] in moved and not it["is_revoked"]]
        for name in sorted({it["assigned"] or "nothing" for it in units}):
            serials = [it["serial"] for it in units if (it["assigned"] or "nothing") == name]
            say(f"now assigned {name}: {_some_of(serials)}")
        lacking = registry.lacking_an_image(Scope(group=arguments.group))
        return _tell_of_lacking([it for it in lacking if it in moved])


def backup(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        backups.back_up(registry, arguments.file)
    say(f"{arguments.file} holds every unit's key, so keep it private")
    return ExitStatus.ALL_WELL


def restore(_: Workspace, arguments: Namespace) -> ExitStatus:
    if kept := backups.restore(arguments.fleet, arguments.file):
        say(f"the fleet as it was is backed up in {kept}")
    else:
        say("the keys are those of the backup: enrol, renew and revoke again what you did since")
    return ExitStatus.ALL_WELL


def history(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        for when, who, what in registry.rows(
            "SELECT time, who, what FROM changes ORDER BY time, id"
        ):
            print(printable(f"{moment(when)} {who}: {what}"))
    return ExitStatus.ALL_WELL


def _scope(arguments: Namespace) -> Scope:
    return Scope(arguments.unit, arguments.group)


def _some_of(serials: Sequence[str]) -> str:
    return ", ".join(serials[:_MOST_NAMED]) + ", ..." * (len(serials) > _MOST_NAMED)


def _tell_of_lacking(serials: Sequence[str]) -> ExitStatus:
    if serials:
        named = _some_of(serials)
        say(f"it has no image for {len(serials)} of the units, which keep what they run: {named}")
    return ExitStatus.FAILED if serials else ExitStatus.ALL_WELL


def _tell_of_assignment(registry: Registry, scope: Scope, name: str) -> ExitStatus:
    say(f"{scope} is assigned {name}")
    return _tell_of_lacking(registry.lacking_an_image(scope))


def assign(_: Workspace, arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        name = registry.assign(arguments.name, _scope(arguments), arguments.trial_seconds)
        sql = "SELECT name FROM builds WHERE application = ? ORDER BY id DESC LIMIT 1"
        for (latest,) in registry.rows(sql, arguments.name):
            if latest != name:
                say(f"passed over {latest}, which is known to fail")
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
                str(it["failures"]),
                last_failure(it),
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
        "failures",
        "last failure",
    ]
    print_columns([heads, *rows])
    return ExitStatus.ALL_WELL


def export(_: Workspace, arguments: Namespace) -> ExitStatus:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    with open_registry(arguments.fleet) as registry:
        writer.writerow(["serial", "board", "configuration", "interpreter version"])
        for unit in registry.units():
            if not unit["is_revoked"]:
                writer.writerow([unit["serial"], unit["board"], "full", unit["interpreter"]])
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
