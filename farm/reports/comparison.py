"""Chooses a run's baseline, compares the run with it, and records the run for the next one."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from farm.reports.baseline import Baseline, Statuses, read_baseline
from farm.reports.changes import Changes, compare, name_targets
from farm.reports.growth import GrowthCheck, check_growth
from farm.reports.last_run import LastRun
from farm.reports.revision import Revision
from farm.reports.scope import Scope
from farm.reports.sizes import Sizes, TargetKey
from support.errors import InputError


@dataclass(frozen=True)
class Run:
    statuses: Statuses
    firmware: Sizes
    scope: Scope
    revision: Revision
    problems: list[str] = field(default_factory=list)
    """The messages of failures outside the cases and the matrix."""
    shard: str = ""
    refused: Collection[TargetKey] = ()
    """In a merge, the firmware that a shard's `--max-growth` refused."""


@dataclass
class Outcome:
    changes: Changes | None = None
    growth: GrowthCheck | None = None
    notes: list[str] = field(default_factory=list)


class Comparison:
    """Compares a run with its baseline.

    Create it before the old reports are removed, since one of them may be the baseline.
    """

    def __init__(
        self, folder: Path, last: LastRun | None, named: Path | None, max_growth: int | None
    ) -> None:
        self.last = last or LastRun()
        self._folder = folder
        self._max_growth = max_growth
        self._baseline = self.last.baseline
        self._held = self.last.held
        if named:
            self._choose(named / "report.json" if named.is_dir() else named)
        if max_growth is not None and not self._baseline:
            raise InputError(
                "--max-growth has nothing to compare with: give --baseline, or first run without it"
            )

    def _choose(self, path: Path) -> None:
        if path.resolve() != (self._folder / "report.json").resolve():
            self._baseline, self._held = read_baseline(path), set()
        else:
            # Each run replaces this report, so it may have the very sizes that were refused.
            own = read_baseline(path)
            sizes = {key: row for key, row in own.firmware.items() if key not in self._held}
            sizes |= {key: row for key, row in self.known_sizes.items() if key in self._held}
            self._baseline = replace(own, firmware=sizes)

    @property
    def known_sizes(self) -> Sizes:
        return self.last.baseline.firmware if self.last.baseline else {}

    def finish(self, run: Run) -> Outcome:
        outcome = self._compare(run, self._baseline) if self._baseline else Outcome()
        self._record(run, outcome.growth)
        return outcome

    def _compare(self, run: Run, baseline: Baseline) -> Outcome:
        changes = compare(baseline, run.statuses, run.firmware, run.scope)
        outcome = Outcome(changes)
        if self._max_growth is not None:
            outcome.growth = check_growth(changes, run.firmware, self._max_growth, self._held)
        if held := sorted(self._held & run.firmware.keys() & baseline.firmware.keys()):
            names = name_targets([" ".join(target) for target in held])
            outcome.notes.append(
                f"the baseline has the sizes of {names} from before --max-growth refused them; "
                "a larger limit, or a whole run without one, accepts the new sizes"
            )
        return outcome

    def _record(self, run: Run, growth: GrowthCheck | None) -> None:
        last = self.last
        last.note_failures(run.statuses, run.scope)
        too_large = [message for _, message in growth.problems] if growth else []
        last.note_problems(run.problems + too_large, run.scope, run.shard)
        # The other shards and their merge must find the same baseline as this shard did.
        if not run.shard:
            earlier = self.known_sizes
            held = set(run.refused)
            if growth and self._baseline:
                held |= growth.refused
                earlier = self._baseline.firmware
            elif not run.scope.is_whole:
                held |= last.held
            last.note_cases(run.statuses, run.scope, run.revision)
            last.note_sizes(run.firmware, held, earlier)
        last.save(self._folder)
