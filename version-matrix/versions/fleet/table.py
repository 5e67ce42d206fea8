"""Prints a fleet's answers in the terminal."""

from collections.abc import Sequence

from support.tables import print_table, verdict_text
from support.text import printable
from versions.fleet.compilers import Answer

_MOST_SERIALS_PRINTED = 5


def print_answers(answers: Sequence[Answer]) -> None:
    print_table(
        "Compilers for the fleet",
        ["interpreter", "board", "configuration", "units", "compiler", "verdict", "image"],
        (
            [
                str(answer.group.interpreter),
                answer.group.target.board,
                answer.group.target.config,
                str(len(answer.serials)),
                str(answer.compiler.bundle.version) if answer.compiler else "none",
                verdict_text(answer.verdict, not answer.status),
                answer.image,
            ]
            for answer in answers
        ),
    )
    for answer in answers:
        more = len(answer.serials) - _MOST_SERIALS_PRINTED
        units = ", ".join(answer.serials[:_MOST_SERIALS_PRINTED])
        if more > 0:
            units += f" and {more} more"
        if answer.notes:
            print(printable("\n  ".join([f"{answer.group} ({units})", *answer.notes])))
