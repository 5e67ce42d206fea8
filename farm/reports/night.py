"""What a run on a rig adds to the report: comparisons with earlier runs, and units' health."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from hil.rig.history import History
from hil.rig.locks import clock_time
from hil.run.results import Result, Status
from support.errors import ToolError
from support.git import Repository
from support.plot import Plot
from support.tables import print_table, verdict_text
from support.text import printable

_RUNS_SHOWN = 30
_MOST_LISTED = 20
_VERDICTS = {Status.PASSED: True, Status.FAILED: False}


@dataclass(frozen=True)
class Regression:
    """The cases that last passed at one commit."""

    last_good: str | None
    commits: list[str]
    cases: list[str]


@dataclass(frozen=True)
class Night:
    commit: str
    regressions: list[Regression]
    flaky: list[dict[str, Any]]
    disagreements: list[dict[str, str]]
    units: list[dict[str, Any]]
    runs: list[dict[str, Any]]
    plots: list[Plot]

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "plots"}

    def print(self) -> None:
        print_table(
            "Units",
            ["unit", "state", "attempts", "rig errors", "flashes"],
            (
                [
                    f"{unit['id']} (emulated)" if unit["emulated"] else unit["id"],
                    verdict_text("out" if unit["trouble"] else "in use", not unit["trouble"]),
                    *(str(unit[key]) for key in ("attempts", "rig_errors", "flashes")),
                ]
                for unit in self.units
            ),
        )
        for unit in self.units:
            if unit["trouble"]:
                print(printable(f"RIG {unit['id']}: {unit['trouble']}"))
        for regression in self.regressions:
            last_good, cases = regression.last_good, regression.cases
            since = f"since {last_good[:12]}" if last_good else "with no earlier pass"
            print(printable(f"NEWLY FAILING {since}: {len(cases)}, such as {cases[0]}"))


def _name(board: str, config: str, suite: str, case: str) -> str:
    return f"{suite}/{case} on {board} {config}"


def _commits(repository: Repository, last_good: str | None, commit: str) -> list[str]:
    if last_good is None:
        return []
    try:
        return repository.text(
            "log", "--format=%h %s", f"-{_MOST_LISTED}", f"{last_good}..{commit}"
        ).splitlines()
    except ToolError:
        return ["(that commit is not in this clone)"]


def _regressions(
    history: History, run: int, repository: Repository, commit: str
) -> list[Regression]:
    cases = defaultdict(list)
    for failure in history.new_failures(run):
        cases[failure["last_good"]].append(
            _name(failure["board"], failure["config"], failure["suite"], failure["name"])
        )
    return [
        Regression(good, _commits(repository, good, commit), names) for good, names in cases.items()
    ]


def _disagreements(on_rig: Sequence[Result], emulated: Sequence[Result]) -> list[dict[str, str]]:
    theirs = {
        _name(result.board, result.config, result.suite, result.case): result for result in emulated
    }
    found = []
    for ours in on_rig:
        name = _name(ours.board, ours.config, ours.suite, ours.case)
        other = theirs.get(name, ours)
        if {_VERDICTS.get(ours.status), _VERDICTS.get(other.status)} == {True, False}:
            found.append(
                {
                    "case": name,
                    "unit": ours.unit,
                    "rig": ours.status,
                    "qemu": other.status,
                    "reason": ours.reason or other.reason,
                }
            )
    return found


def _units(history: History, run: int, since: int) -> list[dict[str, Any]]:
    rows = history.units(since)
    units = []
    for now in rows:
        if now["run"] != run:
            continue
        past = [row for row in rows if row["id"] == now["id"]]
        log = history.logs(run) / f"{now['id']}.log"
        units.append(
            dict(now)
            | {
                "emulated": bool(now["emulated"]),
                "events": json.loads(now["events"]),
                "log": log.absolute().as_uri() if log.exists() else None,
                "recent_runs": len(past),
                "recent_runs_out": sum(bool(row["trouble"]) for row in past),
                "recent_rig_errors": sum(row["rig_errors"] for row in past),
            }
        )
    return units


def _plots(history: History, runs: list[dict[str, Any]]) -> list[Plot]:
    series = defaultdict(list)
    for run in reversed(runs):
        if run["finished"] and run["is_whole"]:
            seconds = round(run["finished"] - run["started"])
            series["Seconds of a whole run"].append((run["id"], seconds))
    for row in history.sizes(runs[-1]["id"]):
        for memory, key in (("Flash", "flash_bytes"), ("RAM", "ram_bytes")):
            series[f"{memory} bytes, {row['board']} {row['config']}"].append((row["run"], row[key]))
    return [Plot(title, values) for title, values in series.items()]


def review(
    history: History,
    run: int,
    repository: Repository,
    on_rig: Sequence[Result],
    emulated: Sequence[Result],
) -> Night:
    runs = [
        dict(row) | {"when": clock_time(row["started"])} for row in history.runs(run, _RUNS_SHOWN)
    ]
    for row in runs:
        logs = history.logs(row["id"])
        row["logs"] = logs.absolute().as_uri() if logs.exists() else None
    commit, since = runs[0]["git_commit"], runs[-1]["id"]
    return Night(
        commit,
        _regressions(history, run, repository, commit),
        [dict(case) for case in history.flaky_cases(since)],
        _disagreements(on_rig, emulated),
        _units(history, run, since),
        runs,
        _plots(history, runs),
    )
