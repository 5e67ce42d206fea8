"""The commands that enrol, group and configure units."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence

from appdist.admin.assignments import lacking_an_image
from appdist.admin.fields import parse_fields
from appdist.admin.interpreters import choose_release
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Registry, Scope, open_registry
from appdist.cli.subcommands import (
    AddSubcommand,
    abbreviated,
    add_scope,
    report_missing_images,
    scope_of,
    warn_of_unencrypted,
)
from support.exit_status import ExitStatus
from support.options import within
from support.terminal import say


def _print_pages(registry: Registry, serials: Sequence[str]) -> None:
    units = [registry.units_in(Scope(serial))[0] for serial in serials]
    for serial in serials:
        print(registry.page_of(serial))
    for board, interpreter in sorted({(unit["board"], unit["interpreter"]) for unit in units}):
        say(f"each page holds its unit's key; it goes with {board}-field of release {interpreter}")
    warn_of_unencrypted(units)


def _report_other_settings(registry: Registry, serials: Sequence[str], group: str) -> None:
    """Settings belong to a unit, so one that joins a group does not get those of the others."""
    joined = set(serials)
    members = [
        unit for unit in registry.units() if unit["group_name"] == group and not unit["is_revoked"]
    ]
    usual = {unit["settings"] for unit in members if unit["serial"] not in joined}
    unlike = [
        unit["serial"]
        for unit in members
        if unit["serial"] in joined and unit["settings"] not in usual
    ]
    if usual and unlike:
        say(
            f"the settings of {abbreviated(unlike)} differ from those of the rest of group {group};"
            " use configure to change them"
        )


def _check_kept_interpreters(registry: Registry, serials: Sequence[str], board: str) -> None:
    renewed = set(serials)
    units = [unit for unit in registry.units() if unit["serial"] in renewed]
    for interpreter in {unit["interpreter"] for unit in units if unit["board"] != board}:
        choose_release(board, interpreter)


def _enrol(arguments: Namespace) -> ExitStatus:
    interpreter = str(choose_release(arguments.board, arguments.interpreter).version.numbers)
    line = " ".join(arguments.line.split())
    identities = [Identity(serial, line) for serial in arguments.serials]
    with open_registry(arguments.fleet, create=not arguments.renew) as registry:
        if arguments.renew:
            if not arguments.interpreter:
                _check_kept_interpreters(registry, arguments.serials, arguments.board)
            registry.renew(identities, arguments.board, arguments.interpreter, arguments.group)
        else:
            group = "all" if arguments.group is None else arguments.group
            registry.enrol(identities, arguments.board, interpreter, group)
            _report_other_settings(registry, arguments.serials, group)
        _print_pages(registry, arguments.serials)
    return ExitStatus.OK


def _page(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        identities = [registry.identity_of(serial) for serial in arguments.serials]
        registry.write_pages(identity.serial for identity in identities)
        _print_pages(registry, arguments.serials)
    return ExitStatus.OK


def _revoke(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.revoke(arguments.serials)
    return ExitStatus.OK


def _move(arguments: Namespace) -> ExitStatus:
    moved, serials_by_build = set(arguments.serials), defaultdict(list)
    lacking: list[str] = []
    with open_registry(arguments.fleet) as registry:
        registry.move(arguments.serials, arguments.group)
        _report_other_settings(registry, arguments.serials, arguments.group)
        for unit in registry.units():
            if unit["serial"] in moved and not unit["is_revoked"]:
                serials_by_build[unit["assigned"] or ""].append(unit["serial"])
        for name, serials in sorted(serials_by_build.items()):
            say(f"now assigned {name or 'nothing'}: {abbreviated(serials)}")
            if name:
                in_group = lacking_an_image(registry, Scope(group=arguments.group), name)
                lacking += sorted(set(serials).intersection(in_group))
    return report_missing_images(lacking)


def _configure(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.configure(scope_of(arguments), parse_fields(arguments.fields))
        warn_of_unencrypted(registry.units_in(scope_of(arguments)))
    return ExitStatus.OK


def _send(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        registry.send(scope_of(arguments), arguments.format, parse_fields(arguments.fields))
        warn_of_unencrypted(registry.units_in(scope_of(arguments)))
    return ExitStatus.OK


def add_subcommands(add_subcommand: AddSubcommand) -> None:
    enrol = add_subcommand("enrol", _enrol, "give units their keys and provisioning pages")
    enrol.add_argument("--board", required=True, metavar="B")
    enrol.add_argument(
        "--line", required=True, metavar="TEXT", help="such as console, or 'tcp 192.0.2.1 7400'"
    )
    enrol.add_argument(
        "--interpreter", metavar="VERSION", help="default: the latest; --renew keeps the unit's"
    )
    enrol.add_argument("--group", metavar="NAME", help="default: all; --renew keeps the unit's")
    enrol.add_argument("--renew", action="store_true", help="replace the key of an enrolled unit")
    page = add_subcommand("page", _page, "write the provisioning pages of units again")
    revoke = add_subcommand("revoke", _revoke, "refuse the keys of units from now on")
    move = add_subcommand("move", _move, "put units in another group")
    move.add_argument("--group", required=True, metavar="NAME")
    for parser in (enrol, page, revoke, move):
        parser.add_argument("serials", nargs="+", metavar="SERIAL")

    configure = add_subcommand("configure", _configure, "replace the settings of units")
    send = add_subcommand("send", _send, "queue a message for units")
    send.add_argument("format", type=within(int, 16, 32767), metavar="FORMAT")
    for parser in (configure, send):
        parser.add_argument("fields", nargs="*", metavar="ID=VALUE")
        add_scope(parser)
