"""`./hh hil run` and `./hh hil watch`."""

import tempfile
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path

from farm import report
from farm.night import review
from farm.progress import Counter
from farm.reports.revision import Revision
from farm.reports.scope import Scope
from farm.rigs import open_lab, rig_path, virtual_rig_file
from farm.skips import fail_cases_that_never_run, listed_skips
from farm.suites import (
    WHOLE_SUITE,
    SuiteResults,
    SuiteTest,
    cases_with_lines,
    choose_tests,
    run_tests,
)
from farm.workspace import Workspace
from hil.board import RigError
from hil.cc_cases import named_case
from hil.firmware import Firmware
from hil.results import Result
from hil.rig.attached import Lab
from hil.rig.custody import clock_time
from hil.rig.dispatch import Dispatch
from hil.rig.errors import UnavailableError
from hil.rig.history import History, open_history
from hil.rig.model import Rig
from hil.rig.rig_file import read_rig
from hil.rig.work import Job, Task
from hil.skips import allow_skips, skips_of
from hil.suite import Place, load_cases
from qemu.jobs import Compiled, google_test_job, suite_job
from support.errors import InputError, ToolError
from support.exit_status import ExitStatus
from support.terminal import say
from support.text import printable
from versions.repository import Repository


def _notify(rig: Rig, message: str) -> None:
    try:
        if rig.notify:
            Lab(rig, {}).commands().run(rig.notify, f"{message}\n".encode(errors="replace"))
    except (RigError, UnavailableError) as error:
        say(f"the notify command failed: {error}")


def _jobs(
    workspace: Workspace,
    tests: Sequence[SuiteTest],
    cases: Sequence[str],
    emulated: Sequence[Result],
    scratch: Path,
) -> list[Job]:
    """All is copied or read now, since someone may start another build during the night."""
    outputs, skips = workspace.bazel.outputs, listed_skips(workspace)
    lisp_tests = [test for test in tests if not test.is_google_test]
    whole = {
        test: allow_skips(found, skips_of(skips, test.suite, test.board, test.config))
        for test, found in cases_with_lines(workspace.bazel, lisp_tests).items()
    }

    @cache
    def copy(description: str) -> Firmware:
        return Firmware.load(outputs / description).copied_to(scratch)

    def compiled(test: SuiteTest, option: str) -> Compiled:
        found = whole[test] if option == "--target" else load_cases(outputs / test.file(option, 1))
        return copy(test.file(option)), [it for it in found if not cases or it.name in cases]

    def job(test: SuiteTest) -> Job:
        if not test.is_google_test:
            sides = compiled(test, "--target"), compiled(test, "--reference")
            return suite_job(test.suite, test.case_seconds, *sides)
        # Only its firmware knows its cases, and has just listed them under QEMU.
        own = (it for it in emulated if (it.suite, it.board) == (test.suite, test.board))
        listed = [named_case(it.case, Place(it.file, it.line)) for it in own]
        target = copy(test.description), listed
        return google_test_job(test.suite, test.case_seconds, target, cases)

    return [job(test) for test in tests]


class _Recorder:
    """Stores results as they come, so that a run that is killed keeps them."""

    def __init__(self, history: History, run: int, dispatch: Dispatch) -> None:
        self._history = history
        self._run = run
        self._dispatch = dispatch
        self._stored: set[Task] = set()
        self._progress = Counter("rig", "cases")

    def store(self, everything: bool = False) -> None:
        tasks = self._dispatch.tasks
        new = [it for it in tasks if (everything or it.is_done) and it not in self._stored]
        self._history.add(self._run, map(self._dispatch.result_of, new))
        self._stored.update(new)
        self._progress(len(self._stored), len(tasks))


def _emulate(
    workspace: Workspace, lab: Lab, arguments: Namespace
) -> tuple[SuiteResults, list[SuiteTest], list[Result]]:
    """The results under QEMU, the suites that got so far, and the results of those that did not."""
    boards = sorted({unit.board for unit in lab.rig.units})
    tests = choose_tests(workspace, board=boards, config=arguments.config, suite=arguments.suite)
    say("building, and running under QEMU for comparison")
    emulated = run_tests(workspace.bazel, tests, arguments.case)
    unbuilt = {
        (it.suite, it.board, it.config): replace(it, runner="rig")
        for it in emulated.results
        if it.case == WHOLE_SUITE
    }
    return (
        emulated,
        [it for it in tests if (it.suite, it.board, it.config) not in unbuilt],
        list(unbuilt.values()),
    )


def _never_run(workspace: Workspace, emulated: Sequence[Result]) -> list[str]:
    """A message for each case that every board of its suite skips."""
    judged = zip(emulated, fail_cases_that_never_run(workspace, emulated), strict=True)
    names = {f"{now.suite}/{now.case}" for was, now in judged if now.status is not was.status}
    return [f"every board of its suite skips {name}" for name in sorted(names)]


def _run(
    workspace: Workspace, lab: Lab, arguments: Namespace, history: History, scratch: Path
) -> report.Report:
    repository = Repository(workspace.root)
    commit, changes = repository.commit_of("HEAD"), repository.changes()
    emulated, tests, unbuilt = _emulate(workspace, lab, arguments)
    jobs = _jobs(workspace, tests, arguments.case, emulated.results, scratch)
    never_run = _never_run(workspace, emulated.results)
    is_clean = not changes and not repository.changes() and commit == repository.commit_of("HEAD")
    is_whole = not (arguments.config or arguments.suite or arguments.case)
    run = history.begin(commit, is_clean, is_whole)
    history.add(run, unbuilt)
    history.remove_old_logs(lab.rig.keep_logs_days)
    lab.logs = history.logs(run)
    lab.logs.mkdir(parents=True, exist_ok=True)

    dispatch = Dispatch(lab, lab.rig.units, jobs, arguments.retry_failures)
    recorder = _Recorder(history, run, dispatch)
    dispatch.run(recorder.store)
    recorder.store(everything=True)

    summary = report.Report(
        workspace.root, unbuilt + dispatch.results(), report.sizes_of(emulated.firmware)
    )
    summary.revision = Revision(commit, is_clean)
    summary.scope = Scope(
        arguments.board, arguments.config, arguments.suite, arguments.case, is_part=True
    )
    summary.problems += [(ExitStatus.UNTESTED, dispatch.stopped)] * bool(dispatch.stopped)
    summary.problems += [(ExitStatus.FAILED, message) for message in never_run]
    for board in sorted(
        {unit.board for unit in lab.rig.units} - {it.board for it in summary.results}
    ):
        summary.problems.append((ExitStatus.UNTESTED, f"nothing was tested on {board}"))
    is_a_night = is_whole and not (arguments.unit or arguments.board or dispatch.was_interrupted)
    history.finish(run, summary.status, dispatch.health, emulated.firmware.values(), is_a_night)
    summary.night = review(history, run, repository, summary.results, emulated.results)
    summary.command = [
        "./hh",
        "hil",
        "run",
        *(["--virtual"] if arguments.virtual else ["--rigs", str(lab.rig.path)]),
    ]
    return summary


def run(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    if not arguments.virtual and (arguments.damage or arguments.seed):
        raise InputError("--damage and --seed are for --virtual")
    folder = workspace.reports(*report.FILES, name="hil")
    with (
        virtual_rig_file(workspace, arguments)
        if arguments.virtual
        else nullcontext(rig_path(workspace, arguments.rigs)) as path
    ):
        rig = read_rig(path)
        try:
            with (
                open_lab(workspace, path, arguments.board, arguments.unit) as lab,
                open_history(rig.history) as history,
                tempfile.TemporaryDirectory() as scratch,
            ):
                summary = _run(workspace, lab, arguments, history, Path(scratch))
            summary.write(folder)
        except Exception as error:
            _notify(rig, f"Hedgehog's run did not complete: {error}")
            raise
    summary.print(folder)
    if summary.status:
        units = summary.night.units if summary.night else []
        lines = [f"Hedgehog's run is red: {report.Tally(summary.results)}"]
        lines += [f"{it['id']}: {it['trouble']}" for it in units if it["trouble"]]
        lines += [message for _, message in summary.problems]
        _notify(rig, printable("\n".join([*lines, f"The report is {folder / 'index.html'}"])))
    return summary.status


def watch(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    rig = read_rig(rig_path(workspace, arguments.rigs))
    with open_history(rig.history) as history:
        finished = history.last_night()
    last = (
        f"the last whole run finished at {clock_time(finished)}"
        if finished
        else "no whole run is on record"
    )
    if finished is None or time.time() - finished > rig.missed_after_hours * 3600:
        _notify(rig, f"Hedgehog's nightly run was missed: {last}")
        raise ToolError(f"the nightly run was missed: {last}")
    print(last)
    return ExitStatus.ALL_WELL
