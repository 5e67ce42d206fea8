"""What the runs in one output folder last found: the default baseline, and what `--failed` reruns.

A run replaces only what it tested. The file outlives the reports, which each run first removes.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from farm.reports.baseline import (
    MALFORMED_JSON_ERRORS,
    STATUS_BY_NAME,
    Baseline,
    Statuses,
    baseline_in,
    complete_suites,
    whole_targets,
)
from farm.reports.changes import name_targets
from farm.reports.revision import Revision
from farm.reports.scope import Scope, SuiteKey
from farm.reports.sizes import Sizes, TargetKey, sizes_in
from hil.run.results import Status
from support.terminal import say

FILE = "last-run.json"
_RED = {Status.FAILED, Status.FLAKY, Status.RIG_ERROR}


@dataclass
class LastRun:
    baseline: Baseline | None = None
    held: set[TargetKey] = field(default_factory=set)
    """The firmware that `--max-growth` refused. The baseline keeps its earlier sizes."""
    red: dict[SuiteKey, list[str]] = field(default_factory=dict)
    red_matrices: list[dict[str, Any]] = field(default_factory=list)
    """The options of each run of the matrix that was red."""
    problems: dict[str, list[str]] = field(default_factory=dict)
    """Other failures, by the options of the run.

    They are from the last whole run, and from any filtered runs since.
    """

    @property
    def other_problems(self) -> list[str]:
        problems = list(dict.fromkeys(text for texts in self.problems.values() for text in texts))
        if self.held:
            names = name_targets([" ".join(target) for target in sorted(self.held)])
            problems.append(f"--max-growth has not accepted the sizes of {names}")
        return problems

    def note_failures(self, statuses: Statuses, scope: Scope) -> None:
        complete = complete_suites(statuses, scope)
        red = {key: cases for key, cases in self.red.items() if not scope.covers(key)}
        for key, cases in statuses.items():
            earlier = [] if key in complete else self.red.get(key, [])
            red[key] = [case for case in earlier if case not in cases]
            red[key] += [case for case, status in cases.items() if status in _RED]
        self.red = {key: cases for key, cases in red.items() if cases}

    def note_matrix(self, options: dict[str, Any], is_red: bool) -> None:
        self.red_matrices = [other for other in self.red_matrices if other != options]
        if is_red:
            self.red_matrices.append(options)

    def note_problems(self, problems: list[str], scope: Scope, shard: str) -> None:
        if scope.is_whole:
            self.problems = {"": problems}
        elif not scope.is_rerun:
            # A run of a few suites is seldom repeated exactly, so any later run replaces it.
            self.problems.pop(f"--suite {shard}", None)
            options = "--suite" if scope.suite or scope.case else scope.options
            self.problems[f"{options} {shard}"] = problems

    def note_cases(self, statuses: Statuses, scope: Scope, revision: Revision) -> None:
        old = self.baseline or Baseline("")
        complete = complete_suites(statuses, scope)
        cases = {key: found for key, found in old.cases.items() if not scope.covers(key)}
        is_mixed = not scope.is_whole and bool(cases.keys() - complete)
        for key, found in statuses.items():
            earlier = old.cases.get(key, {})
            cases[key] = dict(found) if key in complete else earlier | found
            # A rig error says nothing about the code, so the case keeps its last verdict.
            for case, status in found.items():
                if status is Status.RIG_ERROR and case in earlier:
                    cases[key][case] = earlier[case]
        self.baseline = Baseline(
            "the last run of each suite" if is_mixed else "the last run",
            revision,
            cases,
            complete | (old.complete & cases.keys()),
            old.is_whole or scope.is_whole,
            old.firmware,
            old.whole_targets | whole_targets(statuses, scope),
        )

    def note_sizes(self, firmware: Sizes, held: Collection[TargetKey], earlier: Sizes) -> None:
        """Each target in `held` gets its size from `earlier`, and the others from `firmware`."""
        assert self.baseline
        sizes = {key: row for key, row in self.baseline.firmware.items() if key not in firmware}
        for target, row in firmware.items():
            recorded = earlier.get(target) if target in held else row
            if recorded:
                sizes[target] = recorded
        self.baseline.firmware = sizes
        self.held = (self.held - firmware.keys()) | {*held}

    def save(self, folder: Path) -> None:
        content = {
            "format": 1,
            "baseline": self.baseline and _baseline_json(self.baseline),
            "held": sorted(self.held),
            "red": list(self.red.items()),
            "red_matrices": self.red_matrices,
            "problems": self.problems,
        }
        unfinished = folder / f"{FILE}.new"
        unfinished.write_text(json.dumps(content))
        unfinished.replace(folder / FILE)


def _baseline_json(baseline: Baseline) -> dict[str, object]:
    return baseline.revision.as_json() | {
        "name": baseline.name,
        "is_whole": baseline.is_whole,
        "whole_targets": sorted(baseline.whole_targets),
        "suites": [(key, key in baseline.complete, cases) for key, cases in baseline.cases.items()],
        "firmware": list(baseline.firmware.values()),
    }


def _baseline_from(content: dict[str, Any]) -> Baseline:
    baseline = Baseline(content["name"], Revision.from_json(content), is_whole=content["is_whole"])
    baseline.firmware = sizes_in(content["firmware"])
    baseline.whole_targets = {(board, config) for board, config in content.get("whole_targets", [])}
    for (suite, board, config), is_complete, cases in content["suites"]:
        key = suite, board, config
        baseline.cases[key] = {case: STATUS_BY_NAME[status] for case, status in cases.items()}
        if is_complete:
            baseline.complete.add(key)
    return baseline


def _from_older_report(folder: Path) -> LastRun | None:
    """Rebuilds the record from report.json, for a run of a version that wrote no record."""
    with suppress(FileNotFoundError, *MALFORMED_JSON_ERRORS):
        report = json.loads((folder / "report.json").read_bytes())
        if "scope" not in report:
            baseline = baseline_in(report, "the last run")
            last = LastRun(baseline, problems={"": report["problems"]})
            last.note_failures(baseline.cases, Scope())
            if report["exit_status"] and not (last.red or last.other_problems):
                last.problems[""] = ["the matrix was not as expected"]
            last.save(folder)
            return last
    return None


def load_last_run(folder: Path) -> LastRun | None:
    try:
        content = json.loads((folder / FILE).read_bytes())
        if content["format"] != 1:
            raise ValueError("unknown format")
        return LastRun(
            content["baseline"] and _baseline_from(content["baseline"]),
            {(board, config) for board, config in content["held"]},
            {(suite, board, config): cases for (suite, board, config), cases in content["red"]},
            list(map(dict, content["red_matrices"])),
            dict(content["problems"]),
        )
    except FileNotFoundError:
        return _from_older_report(folder)
    except MALFORMED_JSON_ERRORS:
        say(f"warning: {folder / FILE} is damaged, so there is no last run")
        return None
