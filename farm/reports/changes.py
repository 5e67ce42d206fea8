"""How a run differs from its baseline."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from farm.reports.baseline import Baseline, Statuses, complete_suites
from farm.reports.scope import Scope, SuiteKey
from farm.reports.sizes import MEMORIES, Sizes
from hil.run.results import WHOLE_SUITE, Status

_FAILURES = (Status.FAILED, Status.FLAKY)
_MOST_SYMBOLS = 20
_MOST_TARGETS_NAMED = 4
_TITLES = {
    "new_failures": "New failures",
    "fixes": "Fixes",
    "new_skips": "New skips",
    "gone": "Cases that are gone",
}


@dataclass(frozen=True)
class CaseChange:
    suite: str
    board: str
    config: str
    case: str
    was: Status | None
    now: Status | None


@dataclass(frozen=True)
class SizeChange:
    board: str
    config: str
    memory: str
    was: int
    now: int
    symbols: list[tuple[str, int]] | None
    """The symbols that grew most, with their growth. None if either run has no symbols."""

    @property
    def growth(self) -> int:
        return self.now - self.was

    @property
    def subject(self) -> str:
        return f"{MEMORIES[self.memory]} of {self.board} {self.config}"


def name_targets(targets: list[str]) -> str:
    more = len(targets) - _MOST_TARGETS_NAMED
    return ", ".join(targets[:_MOST_TARGETS_NAMED]) + (f" and {more} more" if more > 0 else "")


@dataclass
class Changes:
    baseline: Baseline
    cases: dict[str, list[CaseChange]] = field(
        default_factory=lambda: {kind: [] for kind in _TITLES}
    )
    sizes: list[SizeChange] = field(default_factory=list)
    """The largest growth first."""
    added: int = 0
    not_compared: int = 0
    """Results for which one of the two runs has no verdict."""
    sizes_not_compared: list[tuple[str, str]] = field(default_factory=list)

    @property
    def against(self) -> str:
        return f"{self.baseline.name} ({self.baseline.revision})"

    @property
    def headline(self) -> str:
        counts = {_TITLES[kind].lower(): len(changes) for kind, changes in self.cases.items()}
        counts |= {"new cases": self.added, "changes of size": len(self.sizes)}
        parts = [f"{what}: {count}" for what, count in counts.items() if count] or ["no change"]
        if self.not_compared:
            parts.append(f"results not compared: {self.not_compared}")
        if self.sizes_not_compared:
            parts.append(f"firmware not compared: {len(self.sizes_not_compared)}")
        return "; ".join(parts)

    def sections(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """For each kind of change that occurred, its title and each case with its targets."""
        for kind, changes in self.cases.items():
            targets = defaultdict(list)
            for change in changes:
                targets[f"{change.suite}/{change.case}"].append(f"{change.board} {change.config}")
            if targets:
                yield (
                    _TITLES[kind],
                    [(case, name_targets(names)) for case, names in targets.items()],
                )

    def as_json(self) -> dict[str, Any]:
        return {
            "baseline": {"name": self.baseline.name} | self.baseline.revision.as_json(),
            **{kind: list(map(vars, changes)) for kind, changes in self.cases.items()},
            "added": self.added,
            "not_compared": self.not_compared,
            "sizes": list(map(vars, self.sizes)),
            "sizes_not_compared": self.sizes_not_compared,
        }


def _kind(was: Status | None, now: Status) -> str | None:
    if now in _FAILURES:
        return None if was in _FAILURES else "new_failures"
    if now is Status.SKIPPED:
        return None if was is Status.SKIPPED else "new_skips"
    return "fixes" if was in _FAILURES else None


def _compare_suite(
    changes: Changes, key: SuiteKey, cases: dict[str, Status], is_complete: bool
) -> None:
    old = changes.baseline.cases.get(key, {})
    would_have = changes.baseline.would_have(key)
    for case, now in cases.items():
        was = old.get(case)
        if Status.RIG_ERROR in (was, now) or (was is None and not would_have):
            changes.not_compared += 1
        elif was is not now:
            if was is None and case != WHOLE_SUITE:
                changes.added += 1
            if kind := _kind(was, now):
                changes.cases[kind].append(CaseChange(*key, case, was, now))
    if not is_complete:
        return
    for case in sorted(old.keys() - cases.keys()):
        if case != WHOLE_SUITE or not cases:
            changes.cases["gone"].append(CaseChange(*key, case, old[case], None))
        elif old[case] in _FAILURES and {*cases.values()} <= {Status.PASSED, Status.SKIPPED}:
            changes.cases["fixes"].append(CaseChange(*key, case, old[case], Status.PASSED))


def _grown_symbols(
    old: dict[str, Any], new: dict[str, Any], memory: str
) -> list[tuple[str, int]] | None:
    if not (old.get("symbols") and new.get("symbols")):
        return None
    before, after = old["symbols"][memory], new["symbols"][memory]
    growth = ((name, size - before.get(name, 0)) for name, size in after.items())
    grown = [symbol for symbol in growth if symbol[1] > 0]
    return sorted(grown, key=lambda symbol: (-symbol[1], symbol[0]))[:_MOST_SYMBOLS]


def _compare_sizes(changes: Changes, firmware: Sizes) -> None:
    for target, new in sorted(firmware.items()):
        old = changes.baseline.firmware.get(target)
        if old is None:
            changes.sizes_not_compared.append(target)
            continue
        for memory in MEMORIES:
            was, now = old[f"{memory}_used"], new[f"{memory}_used"]
            if was != now:
                symbols = _grown_symbols(old, new, memory)
                changes.sizes.append(SizeChange(*target, memory, was, now, symbols))
    changes.sizes.sort(key=lambda change: -change.growth)


def compare(baseline: Baseline, statuses: Statuses, firmware: Sizes, scope: Scope) -> Changes:
    changes = Changes(baseline)
    complete = complete_suites(statuses, scope)
    for key, cases in statuses.items():
        _compare_suite(changes, key, cases, key in complete)
    for key in sorted(filter(scope.covers, baseline.cases.keys() - statuses.keys())):
        _compare_suite(changes, key, {}, is_complete=True)
    _compare_sizes(changes, firmware)
    return changes
