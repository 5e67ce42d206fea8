"""The cases of a GoogleTest suite, which is a firmware of its own."""

from hil.attempt import Ending, Terms, attempt
from hil.board import Board, RigError
from hil.suite import Case, LineTable, Place
from hil.verdict import describe

VERDICT = "verdict"
"""What such a case expects: it judges itself."""


def named_case(name: str, place: Place) -> Case:
    is_disabled = any(it.startswith("DISABLED_") for it in name.replace(".", "/").split("/"))
    return Case(
        name, place, VERDICT, b"", name.encode(), LineTable([]), "it is disabled" * is_disabled
    )


def list_cases(board: Board, terms: Terms) -> list[Case]:
    """Raises RigError."""
    outcome = attempt(board, b"?", terms)
    if outcome.ending is not Ending.FINISHED:
        raise RigError(f"its cases could not be listed: {describe(outcome, terms)}")
    rows = (line.split("\t") for line in outcome.output.decode(errors="replace").splitlines())
    return [named_case(name, Place(file, int(line))) for name, file, line in rows]
