"""`./hh appdist publish`."""

import tempfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from appdist.admin.fields import Fields, by_identifier, from_json
from appdist.admin.registry import Image, Registry, check_name, open_registry
from appdist.admin.rehearsal import objection_to
from appdist.admin.stations import FieldFirmware
from farm.appdist_serve import built_server
from farm.fleet import check_files, print_answers
from farm.progress import Counter
from farm.releases import default_boards, open_releases
from farm.workspace import Workspace, say
from hil.errors import InputError, ReportedError
from hil.results import ExitStatus, worst
from versions.application import Application, Build
from versions.bundle import Target
from versions.fleet import Adviser, Answer
from versions.fleet_file import Group
from versions.number import Numbers


def _groups(registry: Registry) -> dict[Group, list[str]]:
    groups = defaultdict(list)
    for unit in registry.units():
        if not unit["is_revoked"]:
            numbers = Numbers(*map(int, unit["interpreter"].split(".")))
            groups[Group(numbers, Target(unit["board"], "full"))].append(unit["serial"])
    if not groups:
        raise InputError("no unit is enrolled, so there is nothing to build for")
    return dict(sorted(groups.items()))


def _rehearse(sparrowd: Path, settings: Mapping[str, Fields], build: Build) -> None:
    """With the settings of the group's first unit."""
    answer, board = build.answer, build.answer.group.target.board
    firmware = build.interpreter.field_firmware(board)
    if not firmware.exists():
        answer.flag("no field firmware", f"{answer.group.interpreter} has none for {board}")
        return
    image = Image(board, build.image.read_bytes())
    if objection := objection_to(
        image, settings[answer.serials[0]], FieldFirmware(firmware), sparrowd
    ):
        answer.flag("does not start", objection)


def _image(answer: Answer, folder: Path) -> Image:
    compiler = str(answer.compiler.bundle.version) if answer.compiler else ""
    path = folder / answer.image
    return Image(
        answer.group.target.board, path.read_bytes(), compiler, Path(f"{path}.lines").read_text()
    )


def publish_for_fleet(
    workspace: Workspace,
    registry: Registry,
    name: str,
    files: Sequence[str],
    defines: Sequence[str],
    labels: Mapping[int, str],
) -> ExitStatus:
    check_name("application", name)
    check_files(files)
    groups = _groups(registry)
    settings = {it["serial"]: from_json(it["settings"]) for it in registry.units()}
    start = partial(_rehearse, built_server(workspace), settings)
    with open_releases(workspace) as releases, tempfile.TemporaryDirectory() as scratch:
        if altered := releases.alterations():
            raise ReportedError("\n".join(altered))
        boards = default_boards()
        built_for = releases.boards_for_fleet((it.target.board for it in groups), boards)
        adviser = Adviser(releases.ledger, releases.builder, boards, built_for, Counter("matrix"))
        answers = [adviser.answer(group, serials) for group, serials in groups.items()]
        newest = partial(releases.builder.bundle_of, releases.ledger[-1], built_for)
        Application(files, defines, newest, start).ship(
            answers, Path(scratch), releases.cache, Counter("application")
        )
        images = [_image(it, Path(scratch)) for it in answers if it.image]
    print_answers(answers)
    if images:
        number = registry.register(name, images, labels)
        say(f"published {name}@{number}, for {len(images)} of {len(answers)} kinds of unit")
    else:
        say("nothing was published")
    return worst(it.status for it in answers)


def publish(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    labels = by_identifier(arguments.label)
    with open_registry(arguments.fleet) as registry:
        return publish_for_fleet(
            workspace, registry, arguments.name, arguments.files, arguments.defines, labels
        )
