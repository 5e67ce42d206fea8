"""`./hh farm`."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from farm import matrix_report, report
from farm.library_coverage import library_figure
from farm.matrix import (
    NoMatrixError,
    check_interpreters,
    chooser,
    require_interpreters,
    run_matrix,
    unretired,
    window,
)
from farm.orphans import tests_in_no_suite
from farm.releases import BUNDLED_CONFIGS
from farm.remote import check_worker, remote_options
from farm.reports import last_run
from farm.reports.comparison import Comparison
from farm.reports.last_run import LastRun, load_last_run
from farm.reports.revision import Revision
from farm.reports.scope import FILTERS, Scope
from farm.rerun import nothing_to_rerun, plan_rerun
from farm.shards import take_shard
from farm.skips import accept_skips, fail_cases_that_never_run, listed_skips, stale_skips
from farm.suites import SuiteResults, SuiteTest, choose_tests, run_tests
from farm.unchanged import Unchanged, has_own_bazel_options
from farm.workspace import HOME, Workspace
from support.errors import InputError, ReportedError
from support.exit_status import ExitStatus
from support.terminal import say
from versions.ledger import LEDGER, read_ledger

_MATRIX_OPTIONS = ("board", "config", "interpreter", "all")
_OPTIONS_THAT_ALWAYS_RUN = ("suite", "case", "shard", "failed", "accept_skips")


def _add_matrix(
    workspace: Workspace,
    arguments: Namespace,
    summary: report.Report,
    ran: SuiteResults | None = None,
) -> None:
    configs = [it for it in arguments.config if it in BUNDLED_CONFIGS]
    try:
        if arguments.config and not configs:
            raise NoMatrixError("no release has these configurations")
        choose = unretired if arguments.all else chooser(workspace, arguments, window)
        matrix = run_matrix(workspace, arguments.board, configs, choose, ran=ran)
        summary.matrix = matrix_report.write(matrix, workspace.reports())
        require_interpreters(matrix, arguments.interpreter)
    except ReportedError as error:
        if isinstance(error, NoMatrixError) and not arguments.interpreter:
            say(f"there is no matrix: {error}")
        else:
            summary.problems.append((error.status, f"{report.NO_MATRIX}: {error}"))


def _add_coverage(workspace: Workspace, summary: report.Report) -> None:
    try:
        with workspace.stages.timed("coverage"):
            summary.coverage = library_figure(workspace)
    except ReportedError as error:
        summary.problems.append((error.status, f"coverage was not measured: {error}"))


def _add_matrices(
    workspace: Workspace, matrices: list[dict[str, Any]], summary: report.Report, last: LastRun
) -> None:
    """Runs the matrix with each set of options. The report has room for one: the first red one."""
    for options in matrices:
        summary.matrix = None
        _add_matrix(workspace, Namespace(**options), summary)
        last.note_matrix(options, summary.is_matrix_red)
        if summary.is_matrix_red:
            return


def _check_usage(arguments: Namespace, last: LastRun | None) -> None:
    if arguments.shard and (arguments.case or arguments.accept_skips):
        raise InputError("--shard takes no --case or --accept-skips")
    if arguments.interpreter and (arguments.suite or arguments.case):
        raise InputError("--interpreter is for the matrix, which --suite and --case leave out")
    if arguments.all and (arguments.suite or arguments.case or arguments.interpreter):
        raise InputError("--all is for the matrix, and takes no --suite, --case or --interpreter")
    if arguments.interpreter:
        check_interpreters(arguments.interpreter, read_ledger(HOME / LEDGER))
    if arguments.failed:
        others = arguments.shard or arguments.case or arguments.interpreter or arguments.all
        if others or arguments.max_growth is not None:
            raise InputError(
                "--failed takes no --shard, --case, --interpreter, --all or --max-growth"
            )
        if last is None:
            raise InputError("--failed needs an earlier run with the same --out, and there is none")


def _run_suites(workspace: Workspace, tests: list[SuiteTest], arguments: Namespace) -> SuiteResults:
    if not tests:
        return SuiteResults([], {}, {})
    if arguments.remote_executor:
        check_worker(workspace)
    listed_skips(workspace)  # A mistake in the list is told before the long run.
    found = run_tests(workspace.bazel, tests, arguments.case, arguments.jobs)
    if arguments.accept_skips and accept_skips(workspace, found.results, not arguments.case):
        found = run_tests(workspace.bazel, tests, arguments.case, arguments.jobs)
    results = fail_cases_that_never_run(workspace, found.results)
    say("actions: " + (", ".join(f"{n} {how}" for how, n in found.actions.items()) or "none"))
    return replace(found, results=results)


def _run(
    workspace: Workspace, arguments: Namespace, comparison: Comparison
) -> tuple[report.Report, SuiteResults]:
    last = comparison.last
    scope = Scope(**{name: getattr(arguments, name) for name in FILTERS})
    with workspace.stages.timed("finding the suites"):
        tests = choose_tests(
            workspace, board=arguments.board, config=arguments.config, suite=arguments.suite
        )
    shard = rerun = None
    if arguments.shard:
        shard, tests = take_shard(workspace, tests, arguments.interpreter, *arguments.shard)
        scope = replace(scope, is_part=True)
    if arguments.failed:
        rerun = plan_rerun(last, tests, scope)
        scope, tests = rerun.scope, rerun.tests
    with workspace.stages.timed("building and running them"):
        found = _run_suites(workspace, tests, arguments)

    summary = report.Report(
        workspace.root,
        found.results,
        report.sizes_of(found.firmware, comparison.known_sizes),
        shard=shard,
        actions=found.actions,
        scope=scope,
        is_matrix_only=bool(rerun and rerun.matrices and not tests),
    )
    summary.notes += stale_skips(workspace, found.results)
    if rerun:
        summary.notes += rerun.notes
        summary.problems += rerun.problems
        _add_matrices(workspace, rerun.matrices, summary, last)
        if summary.is_matrix_only and not (summary.matrix or summary.status):
            summary.problems.append((ExitStatus.UNTESTED, "nothing was tested"))
    elif not (arguments.suite or arguments.case or (shard and shard.index > 1)):
        summary.notes += tests_in_no_suite(workspace, found.results)
        summary.matrix_options = {name: getattr(arguments, name) for name in _MATRIX_OPTIONS}
        _add_matrix(workspace, arguments, summary, found)
        if not (summary.status or arguments.board or arguments.config or workspace.is_project):
            _add_coverage(workspace, summary)
    return summary, found


def _report_files(workspace: Workspace) -> list[Path]:
    folder = workspace.reports().resolve()
    return [folder / name for name in (*report.FILES, *matrix_report.FILES, last_run.FILE)]


def _run_unless_unchanged(
    workspace: Workspace, arguments: Namespace, comparison: Comparison
) -> report.Report:
    is_plain = not any(getattr(arguments, name) for name in _OPTIONS_THAT_ALWAYS_RUN)
    if not is_plain or workspace.is_project or workspace.remote or has_own_bazel_options(HOME):
        return _run(workspace, arguments, comparison)[0]
    options = [getattr(arguments, name) for name in _MATRIX_OPTIONS]
    unchanged = Unchanged(workspace, options, _report_files(workspace))
    if summary := unchanged.recall(workspace.reports()):
        return summary
    summary, found = _run(workspace, arguments, comparison)
    unchanged.keep(summary, [it.emulator for it in found.firmware.values()], workspace.reports())
    return summary


def farm(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = workspace.reports()
    stale = [*report.FILES, *matrix_report.FILES]
    try:
        last = load_last_run(folder)
        _check_usage(arguments, last)
        comparison = Comparison(folder, last, arguments.baseline, arguments.max_growth)
        if arguments.failed and last and not (last.red or last.red_matrices):
            stale = []  # Nothing runs, so the reports are still those of the last run.
            return nothing_to_rerun(last, folder)
    finally:
        workspace.reports(*stale)
    workspace = replace(workspace, remote=remote_options(arguments))
    reports = _report_files(workspace)
    revision = Revision.of_tree(workspace.root, reports)
    summary = _run_unless_unchanged(workspace, arguments, comparison)
    with workspace.stages.timed("report"):
        summary.revision = revision.unless_changed(Revision.of_tree(workspace.root, reports))
        summary.compare(comparison)
        status = summary.publish(folder)
    sys.stdout.flush()
    say(f"times: {workspace.stages}")
    return status
