"""A suite as a job for a rig. A case that is short of memory there is measured on the host."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hil.attempt import Terms
from hil.board import Board
from hil.cc_cases import CcSuiteRun
from hil.firmware import Firmware
from hil.fit import Reference
from hil.rig.work import Job, RunCase
from hil.runner import SuiteRun
from hil.suite import Case
from qemu.board import EmulatedBoard

Compiled = tuple[Firmware, Sequence[Case]]


def suite_job(name: str, case_seconds: float, target: Compiled, reference: Compiled) -> Job:
    @contextmanager
    def start(board: Board, terms: Terms) -> Iterator[RunCase]:
        with EmulatedBoard(reference[0]) as large:
            yield SuiteRun(
                name, board, Reference(large, reference[1]), replace(terms, seconds=case_seconds)
            ).run_case

    return Job(target[0], name, target[1], start)


def google_test_job(name: str, case_seconds: float, target: Compiled, wanted: Sequence[str]) -> Job:
    """`wanted` is as for `CcSuiteRun`."""
    firmware, cases = target

    @contextmanager
    def start(board: Board, terms: Terms) -> Iterator[RunCase]:
        run = CcSuiteRun(name, board, replace(terms, seconds=case_seconds), wanted)
        yield lambda case: run.run_case(case, cases)

    return Job(firmware, name, cases, start)
