"""Names the compiler for each unit of a fleet file, and writes the answer as a page and as JSON."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from farm.bazel.releases import open_releases
from farm.bazel.workspace import Workspace
from farm.reports.rendering import TEMPLATES
from support.cache import file_digest
from support.exit_status import ExitStatus, worst
from support.options import check_known
from support.pages import write_json, write_page
from support.terminal import say
from versions.fleet.answers import Sources, answer_for_fleet
from versions.fleet.compilers import Answer
from versions.fleet.fleet_file import read_fleet
from versions.fleet.table import print_answers
from versions.ledger import released_boards
from versions.releases import default_boards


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


def clear_answer(workspace: Workspace) -> Path:
    """Deletes the previous answer, and returns its folder.

    An image from an earlier run must not be mistaken for one that is ready to ship.
    """
    folder = workspace.reports("fleet.json", "fleet.html", name="fleet")
    if (folder / "images").exists():
        shutil.rmtree(folder / "images")
    return folder


def run_for_fleet(
    workspace: Workspace,
    folder: Path,
    fleet_file: Path,
    chosen_boards: Sequence[str],
    sources: Sources,
) -> ExitStatus:
    images, boards = folder / "images", default_boards(chosen_boards)
    groups = read_fleet(fleet_file)
    with open_releases(workspace) as releases:
        check_known("board", chosen_boards, released_boards(releases.ledger))
        answers = answer_for_fleet(releases, groups, boards, sources, images)

    status = worst(answer.status for answer in answers)
    content = {
        "format": 1,
        "exit_status": status,
        "groups": [_answer_json(answer, images) for answer in answers],
    }
    write_json(folder / "fleet.json", content)
    write_page(
        folder / "fleet.html",
        TEMPLATES,
        answers=answers,
        boards=boards,
        status=status,
        app=sources.files,
    )
    print_answers(answers)
    say(f"the answer is {folder / 'fleet.html'}")
    return status
