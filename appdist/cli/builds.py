"""The commands that decide which build units run."""

import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from appdist.admin import assignments, rollouts
from appdist.admin.build_file import read_build
from appdist.admin.registry import Registry, Scope, open_registry
from appdist.cli.subcommands import (
    AddSubcommand,
    add_scope,
    report_missing_images,
    scope_of,
    warn_of_unencrypted,
)
from support.errors import InputError
from support.exit_status import ExitStatus
from support.options import within
from support.terminal import say


def _import(arguments: Namespace) -> ExitStatus:
    build = read_build(arguments.file)
    with open_registry(arguments.fleet) as registry:
        number = registry.register(build.application, build.images, build.labels)
    say(f"published {build.application}@{number}, for {len(build.images)} kinds of unit")
    return ExitStatus.OK


def _percents(text: str) -> list[int]:
    if not re.fullmatch(r" *\d{1,3}%?( *, *\d{1,3}%?)* *", text, re.ASCII):
        raise ArgumentTypeError("must be whole percentages with commas, such as 1,10,100")
    return [int(number) for number in re.findall(r"\d+", text)]


def _plan(arguments: Namespace) -> rollouts.Plan | None:
    options = {"halt_percent": arguments.halt_percent, "soak_seconds": arguments.soak_seconds}
    given = {name: value for name, value in options.items() if value is not None}
    if given and not arguments.stages:
        raise InputError("--halt-percent and --soak-seconds need --stages")
    return rollouts.Plan(arguments.stages, **given) if arguments.stages else None


def _check_assigned_units(registry: Registry, scope: Scope, name: str) -> ExitStatus:
    warn_of_unencrypted(registry.units_in(scope))
    return report_missing_images(assignments.lacking_an_image(registry, scope, name))


def _assign(arguments: Namespace) -> ExitStatus:
    scope, plan = scope_of(arguments), _plan(arguments)
    with open_registry(arguments.fleet) as registry:
        replaced = rollouts.unfinished_in(registry, scope.group)
        name = assignments.assign(registry, arguments.name, scope, arguments.trial_seconds, plan)
        sql = "SELECT name FROM builds WHERE application = ? ORDER BY id DESC LIMIT 1"
        newest = registry.rows(sql, arguments.name)
        if newest and newest[0]["name"] != name:
            say(f"passed over {newest[0]['name']}, which is known to fail")
        if replaced:
            say(f"this replaces the {replaced}")
        say(f"{scope} is assigned {name}" + (f", {plan}" if plan else ""))
        return _check_assigned_units(registry, scope, name)


def _rollback(arguments: Namespace) -> ExitStatus:
    scope = scope_of(arguments)
    with open_registry(arguments.fleet) as registry:
        name = assignments.roll_back(registry, scope)
        if name is None:
            say(
                f"the roll-out is withdrawn, but {scope} had no assignment before it, so the"
                " units that it has reached keep that build until you assign another"
            )
            return ExitStatus.FAILED
        say(f"{scope} is assigned {name}")
        return _check_assigned_units(registry, scope, name)


def _pause(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        rollouts.pause(registry, arguments.group)
        say(str(rollouts.unfinished_in(registry, arguments.group)))
    return ExitStatus.OK


def _resume(arguments: Namespace) -> ExitStatus:
    with open_registry(arguments.fleet) as registry:
        rollouts.resume(registry, arguments.group)
    say(f"the roll-out to group {arguments.group} is running")
    return ExitStatus.OK


def add_subcommands(add_subcommand: AddSubcommand) -> None:
    parser = add_subcommand("import", _import, "register a build that publish --output wrote")
    parser.add_argument("file", type=Path, metavar="FILE")

    assign = add_subcommand("assign", _assign, "have units run a published build")
    assign.add_argument("name", metavar="APPLICATION[@N]")
    add_scope(assign)
    assign.add_argument(
        "--trial-seconds",
        type=within(int, 1, 86400),
        default=600,
        metavar="N",
        help="its time to become healthy (default: %(default)s)",
    )
    assign.add_argument(
        "--stages",
        type=_percents,
        metavar="1,10,100",
        help="reach these percentages of the group in turn",
    )
    assign.add_argument(
        "--halt-percent",
        type=within(int, 1, 100),
        metavar="N",
        help=f"halt if this share of a stage fails (default: {rollouts.Plan.halt_percent})",
    )
    assign.add_argument(
        "--soak-seconds",
        type=within(int, 1, 30 * 86400),
        metavar="N",
        help=f"how long a stage must stay healthy (default: {rollouts.Plan.soak_seconds})",
    )
    add_scope(add_subcommand("rollback", _rollback, "go back to the last healthy build"))
    pause = add_subcommand("pause", _pause, "keep a roll-out from reaching more units")
    resume = add_subcommand("resume", _resume, "go on with a paused or halted roll-out")
    for parser in (pause, resume):
        parser.add_argument("--group", required=True, metavar="NAME")
