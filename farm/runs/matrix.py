"""Chooses the releases and targets of a matrix, and runs it."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, product
from pathlib import Path

from farm.bazel.declarations import SuiteTest, boards_without_emulator, list_tests
from farm.bazel.labels import output_of
from farm.bazel.releases import Releases, open_releases
from farm.bazel.suites import SuiteResults
from farm.bazel.workspace import Workspace
from farm.reports import matrix_report
from farm.runs.lab import open_lab
from hil.run.suite import load_cases
from support.cache import Cache
from support.errors import InputError, ToolError
from support.exit_status import ExitStatus
from support.options import check_known
from support.progress import ProgressBar
from support.terminal import say
from versions.builds import compare
from versions.bundle import Bundle, CompileError, Suite, Target
from versions.ledger import Release
from versions.matrix.cells import Entry, Matrix, execute, interpreters_of
from versions.matrix.rig_trials import run_trials_on
from versions.matrix.trials import REFERENCE_BOARD, RunTrials, keep_if_same, run_trials, suite_trial
from versions.releases import default_boards

Choice = Callable[[list[Release]], list[Release]]


@dataclass(frozen=True)
class MatrixOptions:
    """The fields are named as the command's options are. Reports store them under those names."""

    board: Sequence[str] = ()
    config: Sequence[str] = ()
    interpreter: Sequence[str] = ()
    all: bool = False


def choose_targets(
    known: Collection[Target], boards: Sequence[str], configs: Sequence[str]
) -> list[Target]:
    check_known("board", boards, {it.board for it in known})
    check_known("config", configs, {it.config for it in known})
    chosen = [it for it in sorted(known) if it.board in boards]
    chosen.sort(key=lambda it: boards.index(it.board))
    return [it for it in chosen if not configs or it.config in configs]


def unretired(releases: list[Release]) -> list[Release]:
    return [release for release in releases if not release.retired]


def latest(releases: list[Release]) -> list[Release]:
    """The newest letter of each of the two newest interpreters."""
    return list({it.version.numbers: it for it in unretired(releases)}.values())[-2:]


def window(releases: list[Release]) -> list[Release]:
    """The two newest letters of the newest interpreter, and the newest of each of two before it."""
    letters = [list(it) for _, it in groupby(unretired(releases), lambda it: it.version.numbers)]
    return [it[-1] for it in letters[-3:-1]] + [it for line in letters[-1:] for it in line[-2:]]


def check_interpreters(names: Sequence[str], releases: list[Release]) -> None:
    check_known("interpreter", names, {it.version.interpreter for it in releases})


def chooser(workspace: Workspace, interpreters: Sequence[str], usual: Choice) -> Choice:
    """The releases of these interpreters, or if none is named, the usual ones."""

    def named(releases: list[Release]) -> list[Release]:
        check_interpreters(interpreters, releases)
        return [release for release in releases if release.version.interpreter in interpreters]

    if interpreters:
        return named
    return latest if workspace.is_project else usual


def _project_suites(workspace: Workspace, releases: Releases) -> list[Suite]:
    """Each with the targets on which the tree's compiler finds a case in it to run."""
    declared: dict[str, list[SuiteTest]] = defaultdict(list)
    for it in list_tests(workspace):
        if not (it.is_google_test or it.is_external):
            declared[it.declaration] += [it] * (
                Target(it.board, it.config) in releases.tree_targets
            )
    tests = [it for group in declared.values() for it in group]
    outputs = workspace.bazel.build(*declared, *(f"{it.label}.compile" for it in tests))
    suites = []
    for label, group in declared.items():
        folder = outputs / output_of(f"{label}.suite")
        targets = frozenset(
            Target(it.board, it.config)
            for it in group
            if not all(case.unavailable for case in load_cases(outputs / it.cases))
        )
        if targets:
            arguments = json.loads((folder / "arguments.json").read_bytes())
            suites.append(Suite(group[0].suite, arguments, group[0].case_seconds, folder, targets))
    return suites


def _project_targets(
    suites: Sequence[Suite],
    boards: Sequence[str],
    configs: Sequence[str],
    left_out: Collection[str],
) -> list[Target]:
    targets = sorted({it for suite in suites for it in suite.targets if it.board not in left_out})
    targets = [it for it in targets if not configs or it.config in configs]
    usual = [it for it in targets if it.board in default_boards(boards)]
    for suite in () if boards else suites:
        if suite.targets.isdisjoint(usual):
            usual += [it for it in targets if it in suite.targets][:1]
    return usual


class NoMatrixError(InputError):
    """Nothing that was chosen is in a release's bundle."""


def _keep_results(
    workspace: Workspace, tree: Bundle, targets: Sequence[Target], ran: SuiteResults, cache: Cache
) -> None:
    """The tree against itself is what the farm's suites have just executed."""
    results = defaultdict(list)
    for result in ran.results:
        results[result.suite, Target(result.board, result.config)].append(result)
    tests = {(it.suite, Target(it.board, it.config)): it for it in list_tests(workspace)}

    def keep(suite: Suite, target: Target) -> None:
        firmware = ran.firmware.get((target.board, target.config))
        if firmware and (found := results[suite.name, target]):
            cases = workspace.bazel.outputs / tests[suite.name, target].cases
            with suppress(CompileError):  # The matrix itself reports that.
                trial = suite_trial(tree, tree, suite, target, target, cache)
                keep_if_same(trial, firmware, cases, found, cache)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda it: keep(*it), product(tree.suites, targets)))


def run_matrix(
    workspace: Workspace,
    boards: Sequence[str] = (),
    configs: Sequence[str] = (),
    choose: Choice = unretired,
    run: RunTrials = run_trials,
    ran: SuiteResults | None = None,
) -> Matrix:
    """`ran` is what this same command has run of the tree's suites."""
    with workspace.stages.timed("past releases"), open_releases(workspace) as releases:
        chosen = choose(releases.ledger)
        for release in chosen:
            releases.repository.require(release.commit, f"release {release.version}")
        for alteration in releases.alterations():
            say(f"warning: {alteration}")
        targets = choose_targets(releases.tree_targets, default_boards(boards), configs)
        left_out = boards_without_emulator(workspace) if run is run_trials else set()
        targets = [target for target in targets if target.board not in left_out]
        if not targets:
            raise NoMatrixError(
                "these boards have no emulator; ./hh matrix --rigs runs them on a rig"
            )
        suites = _project_suites(workspace, releases) if workspace.is_project else None
        if suites is not None and not (
            targets := _project_targets(suites, boards, configs, left_out)
        ):
            raise NoMatrixError("no hh_test runs in full or minimal on these boards")
        needed = {REFERENCE_BOARD, *(target.board for target in targets)}
        tree = releases.tree_for(needed)
        entries = [Entry(releases.builder.bundle_of(it, needed), it) for it in chosen]
    with workspace.stages.timed("matrix"):
        discrepancies = [compare(it.release, it.bundle, needed) for it in entries if it.release]
        entries.append(Entry(tree))
        if ran and suites is None:
            _keep_results(workspace, tree, targets, ran, releases.cache)
        progress = ProgressBar("matrix")
        interpreters = interpreters_of(entries)
        executed = execute(entries, interpreters, targets, releases.cache, progress, run, suites)
    return replace(
        executed, discrepancies=list(filter(None, discrepancies)), ledger=releases.ledger
    )


def require_interpreters(executed: Matrix, names: Sequence[str]) -> None:
    ran = {it.interpreter.bundle.version.interpreter for it in executed.cells if not it.refusal}
    for name in set(names) - ran:
        raise ToolError(f"interpreter {name} ran nothing: it has none of these targets")


def report_matrix(
    workspace: Workspace, options: MatrixOptions, rig_file: Path | None
) -> ExitStatus:
    """Runs the matrix under emulation, or on the units of a rig, and writes its reports."""
    folder = workspace.reports(*matrix_report.FILES)
    choose = list if options.all else chooser(workspace, options.interpreter, unretired)
    if rig_file:
        with open_lab(workspace, rig_file, options.board) as lab:
            boards = list(dict.fromkeys(unit.board for unit in lab.rig.units))
            matrix = run_matrix(
                workspace, boards, options.config, choose, partial(run_trials_on, lab)
            )
    else:
        matrix = run_matrix(workspace, options.board, options.config, choose)
    require_interpreters(matrix, options.interpreter)
    matrix_report.print_matrix(matrix_report.write(matrix, folder))
    say(f"times: {workspace.stages}")
    say(f"the matrix is {folder / 'matrix.html'}")
    return matrix.status
