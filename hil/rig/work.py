"""The jobs and tasks of a run, and how units of the same board share them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace

from hil.link.board import Board
from hil.link.firmware import Firmware
from hil.rig.model import Unit
from hil.run.attempt import RunLimits
from hil.run.results import Result, Status
from hil.run.suite import Case

RunCase = Callable[[Case], Result]
"""Runs one case. It may raise RigError."""


@dataclass(frozen=True, eq=False)
class Job:
    firmware: Firmware
    suite: str
    cases: Sequence[Case]
    start: Callable[[Board, RunLimits], AbstractContextManager[RunCase]]


@dataclass(eq=False)
class Task:
    """One case to run, with its attempts so far. It gets exactly one result."""

    job: Job
    case: Case
    attempts: list[Result] = field(default_factory=list)
    given_up_on: set[str] = field(default_factory=set)
    is_done: bool = False

    def blank(self, status: Status, reason: str) -> Result:
        firmware, place = self.job.firmware, self.case.place
        return Result(
            firmware.board,
            firmware.config,
            "rig",
            self.job.suite,
            self.case.name,
            status,
            reason,
            file=place.file,
            line=place.line,
        )

    @property
    def failures(self) -> list[Result]:
        return [attempt for attempt in self.attempts if attempt.status is Status.FAILED]

    def result(self, why_not_run: str = "") -> Result:
        """Combines the attempts. A pass after a failure counts as flaky, never as passed."""
        if self.attempts:
            last = self.attempts[-1]
        else:
            last = self.blank(Status.RIG_ERROR, f"not run: {why_not_run}")
        if self.failures and last.status in (Status.PASSED, Status.FLAKY):
            first = self.failures[0]
            reason = f"failed on {first.unit}, then passed on {last.unit}: {first.reason}"
            last = replace(first, status=Status.FLAKY, reason=reason)
        elif self.failures:
            last = self.failures[-1]
        attempts = [
            {"unit": attempt.unit, "status": attempt.status, "reason": attempt.reason}
            for attempt in self.attempts
        ]
        return replace(
            last, attempts=attempts, seconds=sum(attempt.seconds for attempt in self.attempts)
        )


class Backlog:
    """The tasks for one kind of board. A unit takes a suite, and hands back what is left."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._waiting = list(tasks)
        self._busy_units = 0
        self._changed = threading.Condition()

    def has_work_for(self, unit: Unit) -> bool:
        """Whether the unit has tasks now, or may get some when a busy unit hands them back."""
        with self._changed:
            return self._busy_units > 0 or bool(self._open_to(unit))

    def _open_to(self, unit: Unit) -> list[Task]:
        return [task for task in self._waiting if unit.id not in task.given_up_on]

    @contextmanager
    def take(self, unit: Unit, build: bytes) -> Iterator[list[Task]]:
        """Yields the tasks of one suite, or none when all are done.

        Suites for `build`, which the unit already runs, come first.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._open_to(unit) or self._busy_units == 0)
            tasks = self._open_to(unit)
            jobs = [task.job for task in tasks]
            job = min(
                jobs, key=lambda candidate: candidate.firmware.build_id != build, default=None
            )
            tasks = [task for task in tasks if task.job is job]
            taken = set(tasks)
            self._waiting = [task for task in self._waiting if task not in taken]
            self._busy_units += 1
        try:
            yield tasks
        finally:
            with self._changed:
                self._waiting += [task for task in tasks if not task.is_done]
                self._busy_units -= 1
                self._changed.notify_all()
