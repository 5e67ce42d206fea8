"""Measures which lines and branches the tests reach."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hil.run.attempt import RunLimits
from hil.run.fit import Reference
from hil.run.results import Result
from hil.run.runner import SuiteRun
from hil.run.suite import load_cases
from qemu.emulators import fastest_board
from support.folders import SOURCE_ROOT
from tools.profile.probes import Counts, Probe, probes_of
from tools.program.target_tools import TargetTools

_CASE_SECONDS = 120


@dataclass(frozen=True)
class Share:
    hit: int
    found: int

    @classmethod
    def of(cls, counts: Iterable[int]) -> "Share":
        hits = [count > 0 for count in counts]
        return cls(sum(hits), len(hits))

    def __str__(self) -> str:
        """The percentage is rounded down, so that 100% means full coverage."""
        return (
            f"{1000 * self.hit // self.found / 10}% ({self.hit} of {self.found})"
            if self.found
            else "none"
        )


@dataclass
class FileCoverage:
    lines: Counter[int] = field(default_factory=Counter)
    branches: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    functions: dict[tuple[int, str], int] = field(default_factory=dict)


@dataclass(frozen=True)
class Coverage:
    files: dict[str, FileCoverage]
    results: list[Result]

    def lines(self, *names: str) -> Share:
        files = [self.files[name] for name in names or self.files]
        return Share.of(count for file in files for count in file.lines.values())

    def branches(self, *names: str) -> Share:
        counts = []
        for name in names or self.files:
            for group in self.files[name].branches.values():
                counts += group
        return Share.of(counts)


def by_file(hits: dict[Probe, int]) -> dict[str, FileCoverage]:
    files: dict[str, FileCoverage] = defaultdict(FileCoverage)
    for probe, count in hits.items():
        file = files[probe.file]
        if probe.kind in ("entry", "line"):
            file.lines[probe.line] = max(file.lines[probe.line], count)
        if probe.kind == "entry":
            key = probe.line, probe.function
            file.functions[key] = file.functions.get(key, 0) + count
        elif probe.kind == "arm":
            file.branches[probe.line].append(count)
        elif probe.kind == "guarded":
            reached = hits[Probe(**vars(probe) | {"kind": "guard"})]
            file.branches[probe.line] += [count, reached - count]
    return dict(sorted(files.items()))


def run_suite(
    tools: TargetTools, options: Sequence[str], cwd: Path | None, files: Sequence[str]
) -> tuple[dict[Probe, int], list[Result]]:
    with tempfile.TemporaryDirectory() as scratch, fastest_board(tools.firmware) as board:
        suite = Path(scratch, "suite.json")
        tools.compile(suite, ["--probes", *options], files, cwd)
        counts = Counts(probes_of(json.loads(suite.read_bytes())["probes"]))
        limits = RunLimits(seconds=_CASE_SECONDS, on_profile=counts.take, is_profile_flat=True)
        results = list(
            SuiteRun("coverage", board, Reference(board, []), limits).run(load_cases(suite))
        )
    return dict.fromkeys(counts.probes, 0) | counts.by_probe(), results


def library_files() -> list[str]:
    return sorted(str(path.relative_to(SOURCE_ROOT)) for path in SOURCE_ROOT.glob("stdlib/*/*.hl"))


def measure(tools: TargetTools, files: Sequence[str] = (), options: Sequence[str] = ()) -> Coverage:
    """Measures the coverage of `files` by their own tests. With no files, measures the library."""
    library = library_files()
    run = partial(
        run_suite,
        tools,
        ["--tests" if files else "--library-tests", *options],
        None if files else SOURCE_ROOT,
    )
    hits: dict[Probe, int] = defaultdict(int)
    results = []
    with ThreadPoolExecutor(2) as pool:
        for counts, outcomes in pool.map(run, [files] if files else [[file] for file in library]):
            results += outcomes
            for probe, count in counts.items():
                if probe.file in (files or library):
                    hits[probe] += count
    return Coverage(by_file(hits), results)
