"""`./hh matrix --fleet`."""

import shutil
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from farm.progress import Counter
from farm.releases import default_boards, open_releases
from farm.rendering import marked, print_table, write_json, write_page
from farm.workspace import Workspace
from hil.results import worst
from hil.scenario.scenario_file import scenario_source
from support.errors import InputError, ReportedError
from support.exit_status import ExitStatus
from support.options import check_known
from support.terminal import say
from support.text import printable
from versions.application import Application
from versions.cache import file_digest
from versions.fleet import Adviser, Answer
from versions.fleet_file import read_fleet
from versions.ledger import released_boards

_MOST_SERIALS_PRINTED = 5


def _answer_json(answer: Answer, images: Path) -> dict[str, object]:
    return {
        "board": answer.group.target.board,
        "config": answer.group.target.config,
        "interpreter": str(answer.group.interpreter),
        "compiler": answer.compiler and str(answer.compiler.bundle.version),
        "verdict": answer.verdict,
        "notes": answer.notes,
        "image": f"{images.name}/{answer.image}" if answer.image else None,
        "sha256": file_digest(images / answer.image) if answer.image else None,
        "serials": answer.serials,
    }


def print_answers(answers: Sequence[Answer]) -> None:
    print_table(
        "Compilers for the fleet",
        ["interpreter", "board", "configuration", "units", "compiler", "verdict", "image"],
        (
            [
                str(it.group.interpreter),
                it.group.target.board,
                it.group.target.config,
                str(len(it.serials)),
                str(it.compiler.bundle.version) if it.compiler else "none",
                marked(it.verdict, not it.status),
                it.image,
            ]
            for it in answers
        ),
    )
    for it in answers:
        more = len(it.serials) - _MOST_SERIALS_PRINTED
        units = ", ".join(it.serials[:_MOST_SERIALS_PRINTED]) + f" and {more} more" * (more > 0)
        if it.notes:
            print(printable("\n  ".join([f"{it.group} ({units})", *it.notes])))


def check_files(files: Sequence[str]) -> None:
    for file in files:
        if not Path(file).is_file():
            raise InputError(f"there is no file {file}")


def start_scenario(arguments: Namespace) -> str:
    return scenario_source(arguments.scenario) if arguments.scenario else ""


def fleet(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = workspace.reports("fleet.json", "fleet.html", name="fleet")
    images = folder / "images"
    # An image of an earlier run must not pass for one that is ready to ship.
    if images.exists():
        shutil.rmtree(images)
    groups = read_fleet(arguments.fleet)
    check_files(arguments.app)
    scenario = start_scenario(arguments)

    with open_releases(workspace) as releases:
        if altered := releases.alterations():
            raise ReportedError("\n".join(altered))
        check_known("board", arguments.board, released_boards(releases.ledger))
        boards = default_boards(arguments.board)
        built_for = releases.boards_for_fleet((it.target.board for it in groups), boards)
        adviser = Adviser(releases.ledger, releases.builder, boards, built_for, Counter("matrix"))
        answers = [adviser.answer(group, serials) for group, serials in groups.items()]
        if arguments.app:
            application = Application(
                arguments.app,
                arguments.defines,
                lambda: releases.builder.bundle_of(releases.ledger[-1], built_for),
                scenario,
            )
            application.ship(answers, images, releases.cache, Counter("application"))

    status = worst(answer.status for answer in answers)
    content = {
        "format": 1,
        "exit_status": status,
        "groups": [_answer_json(it, images) for it in answers],
    }
    write_json(folder / "fleet.json", content)
    write_page(
        folder / "fleet.html", answers=answers, boards=boards, status=status, app=arguments.app
    )
    print_answers(answers)
    say(f"the answer is {folder / 'fleet.html'}")
    return status
