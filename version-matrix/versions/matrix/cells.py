"""Every compiler against every interpreter: what the rules expect, and what was observed."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import product

from hil.run.results import Result, Status, exit_status
from support.cache import Cache
from support.exit_status import ExitStatus, worst
from support.progress import Progress
from versions.builds import Discrepancy
from versions.bundle import Bundle, CompileError, Suite, Target
from versions.ledger import Release
from versions.matrix.trials import RunTrials, Trial, run_trials, suite_trial

RUNS, REFUSED, BROKEN = "runs", "refused", "broken"


@dataclass(frozen=True, eq=False)
class Entry:
    """A release and its bundle. If `release` is None, the bundle is the working tree's."""

    bundle: Bundle
    release: Release | None = None

    @property
    def withdrawn(self) -> str:
        return self.release.withdrawn if self.release else ""


@dataclass
class Cell:
    compiler: Entry
    interpreter: Entry
    target: Target
    image_target: Target
    suites: Sequence[Suite] | None = None
    """A project's suites, to run in place of the compiler's own."""
    results: list[Result] = field(default_factory=list)
    problem: str = ""
    """Why the cell could not be run, if it could not."""

    @property
    def refusal(self) -> str:
        """Why the rules say that the interpreter must refuse these images, if they do."""
        if self.compiler.bundle.version.numbers != self.interpreter.bundle.version.numbers:
            return "wrong-version"
        image_seed = self.compiler.bundle.firmware[self.image_target].seed
        seed = self.interpreter.bundle.firmware[self.target].seed
        return "" if image_seed == seed else "wrong-configuration"

    @property
    def tolerates_failure(self) -> bool:
        """Whether a failure is tolerated because a release is withdrawn.

        A project's suites must pass even then.
        """
        return self.suites is None and bool(self.compiler.withdrawn or self.interpreter.withdrawn)

    @property
    def expected(self) -> str:
        return REFUSED if self.refusal else RUNS

    @property
    def observed(self) -> str:
        passed = any(result.status is Status.PASSED for result in self.results)
        return self.expected if passed and not self.red_results else BROKEN

    @property
    def red_results(self) -> list[Result]:
        return [result for result in self.results if result.is_red]

    @property
    def cases(self) -> int:
        return sum(result.status is not Status.SKIPPED for result in self.results)

    @property
    def status(self) -> ExitStatus:
        if self.observed == self.expected:
            return ExitStatus.OK
        status = exit_status(self.results) or ExitStatus.FAILED
        if self.tolerates_failure and status is ExitStatus.FAILED:
            return ExitStatus.OK
        return status


@dataclass(frozen=True)
class Matrix:
    compilers: Sequence[Entry]
    interpreters: Sequence[Entry]
    targets: Sequence[Target]
    cells: Sequence[Cell]
    discrepancies: Sequence[Discrepancy] = ()
    ledger: Sequence[Release] = ()
    """All releases, run or not."""
    is_of_project: bool = False

    @property
    def left_out(self) -> list[Release]:
        run = [entry.release for entry in self.compilers]
        return [release for release in self.ledger if release not in run]

    @property
    def status(self) -> ExitStatus:
        unexcused = [
            ExitStatus.FAILED for discrepancy in self.discrepancies if not discrepancy.excused
        ]
        return worst([*(cell.status for cell in self.cells), *unexcused])


def interpreters_of(entries: Sequence[Entry]) -> list[Entry]:
    """Picks the earliest release of each interpreter version, since units were given its firmware.

    A withdrawn release is picked only if there is no other.
    """
    first: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: bool(entry.withdrawn)):
        first.setdefault(entry.bundle.version.interpreter, entry)
    return [entry for entry in entries if entry in first.values()]


def _trials(cell: Cell, cache: Cache) -> Iterator[Trial]:
    compiler, interpreter = cell.compiler.bundle, cell.interpreter.bundle
    where = (interpreter.firmware[cell.target], interpreter.firmware_digest(cell.target))
    if cell.refusal:
        for suite in (compiler.suites[0], compiler.suites[-1]):
            cases = compiler.compiled_suite(suite, cell.image_target, cache)
            yield Trial(*where, suite, cases, refusal=cell.refusal)
        return
    for suite in cell.suites or compiler.suites:
        yield suite_trial(compiler, interpreter, suite, cell.target, cell.image_target, cache)


def run_cells(
    cells: Sequence[Cell], cache: Cache, progress: Progress, run: RunTrials = run_trials
) -> None:
    def plan(cell: Cell) -> tuple[Cell, list[Trial]]:
        try:
            return cell, [
                replace(trial, keeps_failures=cell.tolerates_failure)
                for trial in _trials(cell, cache)
            ]
        except CompileError as error:
            cell.problem = str(error)
            return cell, []

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        planned = list(pool.map(plan, cells))
    results = run((trial for _, trials in planned for trial in trials), cache, progress)
    for cell, trials in planned:
        cell.results = [result for trial in trials for result in results[trial.key()]]


def execute(
    compilers: Sequence[Entry],
    interpreters: Sequence[Entry],
    targets: Sequence[Target],
    cache: Cache,
    progress: Progress,
    run: RunTrials = run_trials,
    suites: Sequence[Suite] | None = None,
) -> Matrix:
    """Offers each compiler's images for each target to each interpreter on each target."""
    cells = [
        Cell(compiler, interpreter, target, image_target)
        for compiler, interpreter, target, image_target in product(
            compilers, interpreters, targets, targets
        )
        if target in interpreter.bundle.firmware and image_target in compiler.bundle.firmware
    ]
    if suites is not None:
        for cell in cells:
            cell.suites = [
                suite for suite in suites if {cell.target, cell.image_target} <= suite.targets
            ]
        cells = [cell for cell in cells if cell.suites or cell.refusal]
    run_cells(cells, cache, progress, run)
    return Matrix(compilers, interpreters, targets, cells, is_of_project=suites is not None)
