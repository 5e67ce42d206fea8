"""Builds an application for the units of a fleet, and keeps the images that pass."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from appdist.admin import build_file
from appdist.admin.fields import Fields, from_json
from appdist.admin.registry import Image, Registry, open_registry
from appdist.builds.field_firmware import FieldFirmware
from appdist.builds.trial_start import NEVER_CALLS, TrialStart
from support.errors import InputError
from support.exit_status import ExitStatus, worst
from support.terminal import say
from versions.bundle import Target
from versions.fleet.answers import Sources, answer_for_fleet
from versions.fleet.compilers import Answer
from versions.fleet.fleet_file import Group, read_fleet
from versions.fleet.table import print_answers
from versions.fleet.trial_start import Build, StartFailure, line_table
from versions.number import Numbers
from versions.releases import PastReleases, default_boards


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


def _talks_to_server(image: Path) -> bool:
    """Whether the image has code from the library's exchange.hl, in whichever release."""
    files = {file for row in line_table(image).rows for file in row[1::2]}
    return any(file.startswith("stdlib/") and file.endswith("/exchange.hl") for file in files)


def _run_trial_start(sparrowd: Path, units: Units, build: Build, path: Path) -> StartFailure | None:
    """Starts the image on an emulated unit, with the settings of the group's first unit."""
    group = build.answer.group
    firmware = build.interpreter.field_firmware(group.target.board)
    if not firmware.exists():
        return StartFailure(f"{group.interpreter} has no field firmware for {group.target.board}")
    trial_start = TrialStart(
        Image(group.target.board, path.read_bytes()),
        units.settings.get(build.answer.serials[0], {}),
        FieldFirmware(firmware),
        sparrowd,
    )
    if path == build.image:
        failure = trial_start.run()
    elif _talks_to_server(path):
        failure = trial_start.run_in_scenario()
    else:
        return NEVER_CALLS
    errors = build.interpreter.firmware[group.target].errors
    messages = {error.name: error.message for error in errors}
    if failure is None:
        return None
    return replace(failure, message=messages.get(failure.error, failure.message))


def _image(answer: Answer, folder: Path) -> Image:
    compiler = str(answer.compiler.bundle.version) if answer.compiler else ""
    path = folder / answer.image
    return Image(
        answer.group.target.board, path.read_bytes(), compiler, Path(f"{path}.lines").read_text()
    )


def build_images(
    releases: PastReleases, sparrowd: Path, units: Units, sources: Sources
) -> tuple[list[Image], ExitStatus]:
    """Returns the images that passed their tests and their trial start."""
    start = partial(_run_trial_start, sparrowd, units)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        answers = answer_for_fleet(releases, units.groups, default_boards(), sources, folder, start)
        images = [_image(answer, folder) for answer in answers if answer.image]
    print_answers(answers)
    return images, worst(answer.status for answer in answers)


def read_units(fleet: Path, fleet_file: Path | None) -> Units:
    """Returns the units in the fleet file or, without one, the units enrolled in `fleet`."""
    if fleet_file:
        return Units(read_fleet(fleet_file))
    with open_registry(fleet) as registry:
        return units_of(registry)


def publish(build: build_file.Build, units: Units, fleet: Path, output: Path | None) -> None:
    """Stores the build in the file `output`, or without one, in the folder `fleet`."""
    reach = f"for {len(build.images)} of {len(units.groups)} kinds of unit"
    if not build.images:
        say("nothing was published")
    elif output:
        build_file.write_build(output, build)
        say(f"wrote {output}, {reach}; import it on the server")
    else:
        with open_registry(fleet) as registry:
            number = registry.register(build.application, build.images, build.labels)
        say(f"published {build.application}@{number}, {reach}")
