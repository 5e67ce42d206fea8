"""`./hh farm`."""

from argparse import Namespace
from dataclasses import replace

from farm import matrix_report, report
from farm.library_coverage import library_figure
from farm.matrix import NoMatrixError, chooser, require_interpreters, run_matrix
from farm.orphans import tests_in_no_suite
from farm.remote import check_worker, remote_options
from farm.shards import take_shard
from farm.skips import accept_skips, fail_cases_that_never_run, listed_skips, stale_skips
from farm.suites import choose_tests, run_tests
from farm.workspace import Workspace, say
from hil.errors import InputError, ReportedError
from hil.results import ExitStatus

_BUNDLED = ("full", "minimal")


def _add_matrix(workspace: Workspace, arguments: Namespace, summary: report.Report) -> None:
    configs = [it for it in arguments.config if it in _BUNDLED]
    try:
        if arguments.config and not configs:
            raise NoMatrixError("no release has these configurations")
        matrix = run_matrix(workspace, arguments.board, configs, chooser(workspace, arguments))
        summary.matrix = matrix_report.write(matrix, workspace.reports())
        require_interpreters(matrix, arguments.interpreter)
    except ReportedError as error:
        if isinstance(error, NoMatrixError) and not arguments.interpreter:
            say(f"there is no matrix: {error}")
        else:
            summary.problems.append((error.status, f"the matrix was not run: {error}"))


def _add_coverage(workspace: Workspace, summary: report.Report) -> None:
    try:
        summary.coverage = library_figure(workspace)
    except ReportedError as error:
        summary.problems.append((error.status, f"coverage was not measured: {error}"))


def farm(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = workspace.reports(*report.FILES, *matrix_report.FILES)
    if arguments.shard and (arguments.case or arguments.accept_skips):
        raise InputError("--shard takes no --case or --accept-skips")
    if arguments.interpreter and (arguments.suite or arguments.case):
        raise InputError("--interpreter is for the matrix, which --suite and --case leave out")
    workspace = replace(workspace, remote=remote_options(arguments))
    tests = choose_tests(
        workspace, board=arguments.board, config=arguments.config, suite=arguments.suite
    )
    shard = None
    if arguments.shard:
        shard, tests = take_shard(workspace, tests, arguments.interpreter, *arguments.shard)
    if arguments.remote_executor:
        check_worker(workspace)
    listed_skips(workspace)  # A mistake in the list is told before the long run.
    found = run_tests(workspace.bazel, tests, arguments.case, arguments.jobs)
    if arguments.accept_skips and accept_skips(workspace, found.results, not arguments.case):
        found = run_tests(workspace.bazel, tests, arguments.case, arguments.jobs)
    results = fail_cases_that_never_run(workspace, found.results)
    say("actions: " + (", ".join(f"{n} {how}" for how, n in found.actions.items()) or "none"))

    sizes = report.sizes_of(found.firmware)
    summary = report.Report(workspace.root, results, sizes, shard=shard, actions=found.actions)
    summary.notes += stale_skips(workspace, results)
    if not (arguments.suite or arguments.case or (shard and shard.index > 1)):
        summary.notes += tests_in_no_suite(workspace)
        _add_matrix(workspace, arguments, summary)
        if not (summary.status or arguments.board or arguments.config or workspace.is_project):
            _add_coverage(workspace, summary)
    return summary.publish(folder)
