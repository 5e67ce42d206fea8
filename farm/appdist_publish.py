"""`./hh appdist publish`."""

import tempfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from appdist.admin import build_file
from appdist.admin.fields import Fields, by_identifier, from_json
from appdist.admin.registry import Image, Registry, check_name, open_registry
from appdist.admin.rehearsal import NEVER_CALLS, Rehearsal
from appdist.admin.stations import FieldFirmware
from farm.appdist import built_server
from farm.fleet import check_files, print_answers, start_scenario
from farm.progress import Counter
from farm.releases import default_boards, open_releases
from farm.workspace import Workspace
from hil.results import worst
from support.errors import InputError, ReportedError
from support.exit_status import ExitStatus
from support.terminal import say
from versions.application import Application
from versions.bundle import Target
from versions.fleet import Adviser, Answer
from versions.fleet_file import Group, read_fleet
from versions.number import Numbers
from versions.trial_start import Build, StartFailure, line_table


@dataclass(frozen=True)
class Units:
    groups: Mapping[Group, list[str]]
    settings: Mapping[str, Fields] = field(default_factory=dict)


def units_of(registry: Registry) -> Units:
    groups, settings = defaultdict(list), {}
    for unit in registry.units():
        if not unit["is_revoked"]:
            numbers = Numbers(*map(int, unit["interpreter"].split(".")))
            groups[Group(numbers, Target(unit["board"], "full"))].append(unit["serial"])
            settings[unit["serial"]] = from_json(unit["settings"])
    if not groups:
        raise InputError("no unit is enrolled, so there is nothing to build for")
    return Units(dict(sorted(groups.items())), settings)


def _rehearse(sparrowd: Path, units: Units, build: Build, path: Path) -> StartFailure | None:
    """With the settings of the group's first unit."""
    group = build.answer.group
    firmware = build.interpreter.field_firmware(group.target.board)
    if not firmware.exists():
        return StartFailure(f"{group.interpreter} has no field firmware for {group.target.board}")
    rehearsal = Rehearsal(
        Image(group.target.board, path.read_bytes()),
        units.settings.get(build.answer.serials[0], {}),
        FieldFirmware(firmware),
        sparrowd,
    )
    if path == build.image:
        failure = rehearsal.run()
    elif any("stdlib/exchange.hl" in row for row in line_table(path).rows):
        failure = rehearsal.run_in_scenario()
    else:
        return NEVER_CALLS
    errors = build.interpreter.firmware[group.target].errors
    messages = {error.name: error.message for error in errors}
    return failure and replace(failure, message=messages.get(failure.error, failure.message))


def _image(answer: Answer, folder: Path) -> Image:
    compiler = str(answer.compiler.bundle.version) if answer.compiler else ""
    path = folder / answer.image
    return Image(
        answer.group.target.board, path.read_bytes(), compiler, Path(f"{path}.lines").read_text()
    )


def build_images(
    workspace: Workspace,
    units: Units,
    files: Sequence[str],
    defines: Sequence[str],
    scenario: str = "",
) -> tuple[list[Image], ExitStatus]:
    """Those that passed their tests and their trial start."""
    start = partial(_rehearse, built_server(workspace), units)
    with open_releases(workspace) as releases, tempfile.TemporaryDirectory() as scratch:
        if altered := releases.alterations():
            raise ReportedError("\n".join(altered))
        boards = default_boards()
        built_for = releases.boards_for_fleet((kind.target.board for kind in units.groups), boards)
        adviser = Adviser(releases.ledger, releases.builder, boards, built_for, Counter("matrix"))
        answers = [adviser.answer(group, serials) for group, serials in units.groups.items()]
        newest = partial(releases.builder.bundle_of, releases.ledger[-1], built_for)
        Application(files, defines, newest, scenario, start).ship(
            answers, Path(scratch), releases.cache, Counter("application")
        )
        images = [_image(answer, Path(scratch)) for answer in answers if answer.image]
    print_answers(answers)
    return images, worst(answer.status for answer in answers)


def _chosen_units(arguments: Namespace) -> Units:
    if arguments.units:
        return Units(read_fleet(arguments.units))
    with open_registry(arguments.fleet) as registry:
        return units_of(registry)


def publish(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    check_name("application", arguments.name)
    check_files(arguments.files)
    labels, scenario = by_identifier(arguments.label), start_scenario(arguments)
    if arguments.units and not arguments.output:
        raise InputError("--units is for a server elsewhere, so it needs --output")
    if arguments.output:
        build_file.clear_place(arguments.output)
    units = _chosen_units(arguments)

    images, status = build_images(workspace, units, arguments.files, arguments.defines, scenario)
    reach = f"for {len(images)} of {len(units.groups)} kinds of unit"
    if not images:
        say("nothing was published")
    elif arguments.output:
        build_file.write_build(arguments.output, build_file.Build(arguments.name, images, labels))
        say(f"wrote {arguments.output}, {reach}; import it on the server")
    else:
        with open_registry(arguments.fleet) as registry:
            number = registry.register(arguments.name, images, labels)
        say(f"published {arguments.name}@{number}, {reach}")
    return status
