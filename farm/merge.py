"""`./hh merge`: one report from those of all shards."""

import json
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from farm import matrix_report, report
from farm.shards import Shard
from farm.workspace import Workspace, say
from hil.errors import InputError
from hil.results import ExitStatus, Result, results_in


@dataclass(frozen=True)
class _Part:
    path: Path
    shard: Shard
    results: list[Result]
    firmware: report.Sizes
    problems: list[tuple[ExitStatus, str]]
    notes: list[str]
    coverage: str
    actions: Counter[str]
    matrix: matrix_report.Summary | None
    matrix_files: dict[str, bytes]


def _read(path: Path) -> _Part:
    try:
        it: dict[str, Any] = json.loads(path.read_bytes())
        if not it.get("shard"):
            raise InputError(f"{path} is not from ./hh farm --shard")
        names = matrix_report.FILES * it["has_matrix"]
        files = {name: path.with_name(name).read_bytes() for name in names}
        return _Part(
            path,
            Shard(**it["shard"]),
            results_in(it["results"]),
            {(row["board"], row["config"]): row for row in it["firmware"]},
            list(zip(map(ExitStatus, it["problem_statuses"]), it["problems"], strict=True)),
            it.get("notes", []),
            it["coverage"],
            Counter(it["actions"]),
            json.loads(files["matrix.json"]) if files else None,
            files,
        )
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a whole report of the farm: {error!r}") from error


def _parts(places: list[Path]) -> dict[int, _Part]:
    parts: dict[int, _Part] = {}
    for place in places:
        files = [place] if place.is_file() else sorted(place.rglob("report.json"))
        if not files:
            say(f"{place} holds no report.json")
        for part in map(_read, files):
            first = next(iter(parts.values()), part)
            if (part.shard.count, part.shard.run) != (first.shard.count, first.shard.run):
                raise InputError(
                    f"{first.path} and {part.path} differ in sources, filters or number of shards"
                )
            if (other := parts.setdefault(part.shard.index, part)) is not part:
                raise InputError(f"{other.path} and {part.path} are both {part.shard}")
    return dict(sorted(parts.items()))


def merge(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = (workspace.out / "farm").resolve()
    for place in arguments.places:
        if folder.is_relative_to(place.resolve()) or place.resolve().parent == folder:
            raise InputError(f"the merged report would land in {place}; choose another --out")
    workspace.reports(*report.FILES, *matrix_report.FILES)
    parts = _parts(arguments.places)
    summary = report.Report(
        workspace.root,
        [it for part in parts.values() for it in part.results],
        {target: it for part in parts.values() for target, it in part.firmware.items()},
        actions=sum((part.actions for part in parts.values()), Counter()),
    )
    for part in parts.values():
        summary.problems += part.problems
        summary.notes += part.notes
        summary.matrix = summary.matrix or part.matrix
        summary.coverage = summary.coverage or part.coverage
        for name, content in part.matrix_files.items():
            (folder / name).write_bytes(content)
    count = max((part.shard.count for part in parts.values()), default=0)
    for index in sorted(set(range(1, count + 1)) - parts.keys()):
        summary.problems.append((ExitStatus.UNTESTED, f"shard {index} of {count} is missing"))
    return summary.publish(folder)
