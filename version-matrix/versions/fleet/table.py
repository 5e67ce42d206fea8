"""Prints a fleet's answers in the terminal."""

from collections.abc import Sequence

from support.tables import marked, print_table
from support.text import printable
from versions.fleet.compilers import Answer

_MOST_SERIALS_PRINTED = 5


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
