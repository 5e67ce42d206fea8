"""Runs jobs on a rig's units, all at once. Every case gets exactly one result, whatever happens."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

from hil.link.board import RigError
from hil.rig.attached import AttachedBoard, Health, Lab, RecoveryStep
from hil.rig.errors import FirmwareError, UnavailableError, UnitLostError
from hil.rig.locks import OFFLINE
from hil.rig.model import Unit
from hil.rig.work import Backlog, Job, RunCase, Task
from hil.run.results import Result, Status
from support.errors import ReportedError

# A case that still hits rig errors after every recovery step may itself be the cause. After this
# many such cases in a row, the unit is dropped from the run.
_MAX_ABANDONED_CASES_IN_A_ROW = 3


class _Worker:
    def __init__(self, lab: Lab, health: Health, backlog: Backlog, retries: int) -> None:
        self._lab = lab
        self._health = health
        self._unit = health.unit
        self._backlog = backlog
        self._retries = retries
        self._abandoned_in_a_row = 0
        self._unbootable_builds: dict[bytes, str] = {}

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
            if job.firmware.build_id not in self._unbootable_builds:
                board.prepare(job.firmware)
                with job.start(board, board.limits) as run_case:
                    for task in tasks:
                        self._run_task(board, task, run_case)
                return
        except FirmwareError as error:
            self._unbootable_builds[job.firmware.build_id] = str(error)
        reason = self._unbootable_builds[job.firmware.build_id]
        for task in tasks:
            if not task.is_done:
                self._record(task, task.blank(Status.FAILED, reason), 0)
                task.is_done = True

    def _record(self, task: Task, result: Result, seconds: float) -> None:
        unit = self._unit
        task.attempts.append(
            replace(result, unit=unit.id, emulated=unit.emulated, seconds=round(seconds, 4))
        )

    def _run_task(self, board: AttachedBoard, task: Task, run_case: RunCase) -> None:
        for step in (
            RecoveryStep.RESET,
            RecoveryStep.POWER_CYCLE,
            RecoveryStep.REFLASH,
            RecoveryStep.RESET,
        ):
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
                board.recover(step)
            else:
                self._record(task, result, time.monotonic() - start)
                task.is_done = (
                    result.status is not Status.FAILED or len(task.failures) > self._retries
                )
                if result.status is Status.PASSED:
                    board.keep_as_known_good()
                if not task.case.unavailable:
                    self._abandoned_in_a_row = 0
                return
        task.given_up_on.add(self._unit.id)
        self._abandoned_in_a_row += 1
        if self._abandoned_in_a_row == _MAX_ABANDONED_CASES_IN_A_ROW:
            # The unit stays online: it still answers, so the firmware may be at fault.
            reason = task.attempts[-1].reason
            raise UnavailableError(
                f"{self._abandoned_in_a_row} cases in a row could not be run: {reason}"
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
        self._workers = [
            _Worker(lab, health, backlogs[health.unit.board], retries) for health in self.health
        ]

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
        twins = [health for health in self.health if health.unit.board == task.job.firmware.board]
        troubles = "; ".join(f"{twin.unit.id}: {twin.trouble}" for twin in twins if twin.trouble)
        result = task.result(self.stopped or troubles or "the rig has no such board")
        if task.attempts:
            return result
        return replace(result, emulated=all(twin.unit.emulated for twin in twins))

    def results(self) -> list[Result]:
        return [self.result_of(task) for task in self.tasks]
