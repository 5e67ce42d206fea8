"""The matrix as a page, a release note, JSON and a terminal table."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from farm.reports.rendering import TEMPLATES, hardware_statement
from hil.run.results import Status
from support.pages import write_json, write_page
from support.tables import marked, print_table
from support.text import printable
from versions.gate.changes import Change, instruction_changes
from versions.ledger import Release
from versions.matrix.cells import BROKEN, REFUSED, RUNS, Cell, Entry, Matrix

FILES = ("matrix.html", "matrix.md", "matrix.json")
_MOST_FAILURES_SHOWN = 5

Summary = dict[str, Any]
"""The content of matrix.json, from which the grid is drawn."""


def evidence(cell: Cell) -> list[str]:
    """What was seen, in a few lines."""
    if cell.problem:
        return [cell.problem]
    if red := cell.red_results:
        lines = [f"{it.suite}/{it.case}: {it.status}: {it.reason}" for it in red]
        more = len(lines) - _MOST_FAILURES_SHOWN
        return lines[:_MOST_FAILURES_SHOWN] + [f"and {more} more"] * (more > 0)
    if cell.refusal:
        return [f"{cell.cases} images refused as {cell.refusal} before any of them ran"]
    skipped = [it for it in cell.results if it.status is Status.SKIPPED]
    return [f"{cell.cases} cases passed"] + [f"{it.case} skipped: {it.reason}" for it in skipped]


@dataclass(frozen=True)
class Pair:
    """One compiler and one interpreter, over all targets."""

    compiler: str
    interpreter: str
    cells: list[dict[str, Any]]

    @property
    def anchor(self) -> str:
        return f"{self.compiler}-on-{self.interpreter}"

    @property
    def word(self) -> str:
        observed = {cell["observed"] for cell in self.cells}
        return next((it for it in (BROKEN, RUNS, REFUSED) if it in observed), "not run")


def grid(summary: Summary) -> list[tuple[dict[str, Any], list[Pair]]]:
    cells = defaultdict(list)
    for cell in summary["cells"]:
        cells[cell["compiler"], cell["interpreter"]].append(cell)
    return [
        (
            row,
            [Pair(row["version"], it, cells[row["version"], it]) for it in summary["interpreters"]],
        )
        for row in summary["versions"]
    ]


def standing(entry: Entry) -> str:
    if entry.release is None:
        return "unreleased"
    return "withdrawn" if entry.withdrawn else "retired" if entry.release.retired else "released"


def _version_tree(matrix: Matrix) -> dict[str, dict[str, list[Release]]]:
    tree: dict[str, dict[str, list[Release]]] = defaultdict(lambda: defaultdict(list))
    for release in matrix.ledger:
        numbers = release.version.numbers
        tree[f"{numbers.major}.{numbers.minor}"][str(numbers)].append(release)
    return tree


def _neighbours(matrix: Matrix) -> list[tuple[str, str, list[Change]]]:
    bundles = sorted(
        (it.bundle for it in matrix.interpreters),
        key=lambda it: (it.version.numbers, it.version.unreleased),
    )
    return [
        (old.version.interpreter, new.version.interpreter, instruction_changes(old, new))
        for old, new in pairwise(bundles)
    ]


def _cell_json(cell: Cell) -> dict[str, object]:
    return {
        "compiler": str(cell.compiler.bundle.version),
        "interpreter": cell.interpreter.bundle.version.interpreter,
        "board": cell.target.board,
        "config": cell.target.config,
        "image_board": cell.image_target.board,
        "image_config": cell.image_target.config,
        "expected": cell.expected,
        "observed": cell.observed,
        "cases": cell.cases,
        "runner": cell.results[0].runner if cell.results else None,
        "emulated": any(it.emulated for it in cell.results),
        "refusal": cell.refusal or None,
        "evidence": evidence(cell),
        "exit_status": cell.status,
    }


def summarise(matrix: Matrix) -> Summary:
    versions = [
        {
            "version": str(entry.bundle.version),
            "standing": standing(entry),
            "commit": entry.release and entry.release.commit,
            "withdrawn": entry.withdrawn or None,
        }
        for entry in matrix.compilers
    ]
    return {
        "format": 1,
        "exit_status": matrix.status,
        "versions": versions,
        "left_out": [str(it.version) for it in matrix.left_out],
        "interpreters": [it.bundle.version.interpreter for it in matrix.interpreters],
        "targets": list(map(str, matrix.targets)),
        "tested": "the project's suites"
        if matrix.is_of_project
        else "the compiler's library tests and conformance programs",
        "hardware": hardware_statement(it for cell in matrix.cells for it in cell.results),
        "discrepancies": [asdict(it) for it in matrix.discrepancies],
        "changes": [
            {"from": old, "to": new, "changes": [it.what for it in changes]}
            for old, new, changes in _neighbours(matrix)
        ],
        "cells": [_cell_json(cell) for cell in matrix.cells],
    }


def write(matrix: Matrix, folder: Path) -> Summary:
    summary = summarise(matrix)
    for page in ("matrix.html", "matrix.md"):
        write_page(
            folder / page,
            TEMPLATES,
            matrix=summary,
            grid=grid(summary),
            version_tree=_version_tree(matrix),
        )
    write_json(folder / "matrix.json", summary)
    return summary


def print_matrix(summary: Summary) -> None:
    print_table(
        "Compilers against interpreters",
        ["compiler", *summary["interpreters"]],
        (
            [
                row["version"] + f" ({row['standing']})" * (row["standing"] != "released"),
                *(marked(it.word, it.word != BROKEN) for it in pairs),
            ]
            for row, pairs in grid(summary)
        ),
    )
    if left_out := summary.get("left_out"):
        print(f"releases left out, and not executed: {', '.join(left_out)}")
    for cell in summary["cells"]:
        if cell["exit_status"]:
            pair = "{compiler} for {image_board}-{image_config} on {interpreter} {board}-{config}"
            print(printable(f"BROKEN {pair.format_map(cell)}: {cell['evidence'][0]}"))
    for it in summary["discrepancies"]:
        word = "NOTE" if it["excused"] else "NOT REPRODUCED"
        print(printable(f"{word} {it['version']}: {it['message']}"))
