"""Runs jobs on a rig's units, all at once. Every case gets exactly one result, whatever happens."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from hil.link.board import RigError
from hil.rig.attached import AttachedBoard, Health, Lab, Remedy
from hil.rig.errors import FirmwareError, UnavailableError, UnitLostError
from hil.rig.locks import OFFLINE
from hil.rig.model import Unit
from hil.rig.work import Backlog, Job, RunCase, Task
from hil.run.results import Result, Status
from support.errors import ReportedError

# One case that defeats every remedy may be the case's doing. After this many, a unit leaves.
_HOPELESS_CASES_BEFORE_LEAVING = 3


class _Worker:
    def __init__(self, lab: Lab, health: Health, backlog: Backlog, retries: int) -> None:
        self._lab = lab
        self._health = health
        self._unit = health.unit
        self._backlog = backlog
        self._retries = retries
        self._hopeless = 0
        self._dead_builds: dict[bytes, str] = {}

    def _is_wanted(self) -> bool:
        return not self._lab.stop.is_set() and self._backlog.has_work_for(self._unit)

    def work(self) -> None:
        try:
            self._lab.locks.check_free(self._unit)
            with self._lab.hold(self._health, self._is_wanted) as board:
                try:
                    self._serve(board)
                except UnitLostError as error:
                    self._lab.locks.mark(self._unit, OFFLINE, str(error))
                    self._health.trouble = f"taken offline: {error}"
        except (UnavailableError, OSError, ReportedError) as error:
            self._health.trouble = str(error)
        except RigError:
            if not self._lab.stop.is_set():
                raise

    def _serve(self, board: AttachedBoard) -> None:
        while self._is_wanted():
            with self._backlog.take(self._unit, board.confirmed_build) as tasks:
                if not tasks:
                    return
                self._lab.locks.check_free(self._unit)
                self._run_suite(board, tasks)

    def _run_suite(self, board: AttachedBoard, tasks: list[Task]) -> None:
        job = tasks[0].job
        try:
            if job.firmware.build_id not in self._dead_builds:
                board.prepare(job.firmware)
                with job.start(board, board.limits) as run_case:
                    for task in tasks:
                        self._run_task(board, task, run_case)
                return
        except FirmwareError as error:
            self._dead_builds[job.firmware.build_id] = str(error)
        for task in (it for it in tasks if not it.is_done):
            self._record(
                task, task.blank(Status.FAILED, self._dead_builds[job.firmware.build_id]), 0
            )
            task.is_done = True

    def _record(self, task: Task, result: Result, seconds: float) -> None:
        unit = self._unit
        task.attempts.append(
            replace(result, unit=unit.id, emulated=unit.emulated, seconds=round(seconds, 4))
        )

    def _run_task(self, board: AttachedBoard, task: Task, run_case: RunCase) -> None:
        for remedy in (Remedy.RESET, Remedy.POWER_CYCLE, Remedy.REFLASH, Remedy.RESET):
            start = time.monotonic()
            try:
                result = run_case(task.case)
            except RigError as error:
                if self._lab.stop.is_set():
                    raise
                if error.failure:
                    self._record(task, task.blank(Status.FAILED, error.failure), 0)
                self._record(
                    task, task.blank(Status.RIG_ERROR, str(error)), time.monotonic() - start
                )
                board.recover(remedy)
            else:
                self._record(task, result, time.monotonic() - start)
                task.is_done = (
                    result.status is not Status.FAILED or len(task.failures) > self._retries
                )
                if result.status is Status.PASSED:
                    board.keep_as_known_good()
                if not task.case.unavailable:
                    self._hopeless = 0
                return
        task.given_up_on.add(self._unit.id)
        self._hopeless += 1
        if self._hopeless == _HOPELESS_CASES_BEFORE_LEAVING:
            # Not offline: it still greets, so the firmware may be what is wrong.
            raise UnavailableError(
                f"{self._hopeless} cases in a row could not be run: {task.attempts[-1].reason}"
            )


class Dispatch:
    def __init__(
        self, lab: Lab, units: Sequence[Unit], jobs: Sequence[Job], retries: int = 0
    ) -> None:
        """`retries` is for cases that fail. Rig errors are always retried."""
        self.health = [Health(unit) for unit in units]
        self.tasks = [Task(job, case) for job in jobs for case in job.cases]
        self.stopped = ""
        """Why the run was cut short, if it was."""
        self.was_interrupted = False
        self._lab = lab
        backlogs = {
            board: Backlog([task for task in self.tasks if task.job.firmware.board == board])
            for board in {unit.board for unit in units}
        }
        self._workers = [_Worker(lab, it, backlogs[it.unit.board], retries) for it in self.health]

    def run(self, tick: Callable[[], None] = lambda: None) -> None:
        """Calls `tick` a few times a second. On Ctrl-C it frees the units and returns."""
        deadline = time.monotonic() + self._lab.rig.timeouts.run
        with ThreadPoolExecutor(len(self._workers)) as pool:
            try:
                futures = [pool.submit(worker.work) for worker in self._workers]
                while wait(futures, timeout=0.25).not_done:
                    tick()
                    if time.monotonic() > deadline:
                        self.stopped = "the time for this run is over"
                        break
            except KeyboardInterrupt:
                self.stopped, self.was_interrupted = "the run was interrupted", True
            finally:
                self._lab.stop.set()
        for future in futures:
            future.result()

    def result_of(self, task: Task) -> Result:
        twins = [it for it in self.health if it.unit.board == task.job.firmware.board]
        troubles = "; ".join(f"{it.unit.id}: {it.trouble}" for it in twins if it.trouble)
        result = task.result(self.stopped or troubles or "the rig has no such board")
        return (
            result
            if task.attempts
            else replace(result, emulated=all(it.unit.emulated for it in twins))
        )

    def results(self) -> list[Result]:
        return [self.result_of(task) for task in self.tasks]
