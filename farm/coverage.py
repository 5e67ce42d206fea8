"""`./hh coverage`: which lines and branches the tests reach."""

import json
import tempfile
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from farm.check import print_result
from farm.options import define_options
from farm.rendering import print_table, write_page
from farm.tools import Tools, tools_for
from farm.workspace import HOME, Workspace
from hil.attempt import Terms
from hil.fit import Reference
from hil.probes import Counts, Probe, probes_of
from hil.results import Result, exit_status
from hil.runner import SuiteRun
from hil.suite import load_cases
from qemu.direct import quickest_board
from support.exit_status import ExitStatus
from support.terminal import say

_CASE_SECONDS = 120
_FILES = ("lcov.info", "coverage.html")


@dataclass(frozen=True)
class Share:
    hit: int
    found: int

    @classmethod
    def of(cls, counts: Iterable[int]) -> "Share":
        hits = [it > 0 for it in counts]
        return cls(sum(hits), len(hits))

    def __str__(self) -> str:
        """Rounded down, so that only all is 100%."""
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
        return Share.of(n for it in names or self.files for n in self.files[it].lines.values())

    def branches(self, *names: str) -> Share:
        groups = (group for it in names or self.files for group in self.files[it].branches.values())
        return Share.of(n for group in groups for n in group)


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
    tools: Tools, options: Sequence[str], cwd: Path | None, files: Sequence[str]
) -> tuple[dict[Probe, int], list[Result]]:
    with tempfile.TemporaryDirectory() as scratch, quickest_board(tools.firmware) as board:
        suite = Path(scratch, "suite.json")
        tools.compile(suite, ["--probes", *options], files, cwd)
        counts = Counts(probes_of(json.loads(suite.read_bytes())["probes"]))
        terms = Terms(seconds=_CASE_SECONDS, on_profile=counts.take, is_profile_flat=True)
        results = list(
            SuiteRun("coverage", board, Reference(board, []), terms).run(load_cases(suite))
        )
    return dict.fromkeys(counts.probes, 0) | counts.by_probe(), results


def library_files() -> list[str]:
    return [f"stdlib/{it.name}" for it in sorted(HOME.glob("stdlib/*.hl"))]


def measure(
    workspace: Workspace, files: Sequence[str] = (), options: Sequence[str] = ()
) -> Coverage:
    """Of these files under their own tests, or with none of the library."""
    tools = tools_for(workspace, "host", "full", is_profiler=True)
    library = library_files()
    run = partial(
        run_suite,
        tools,
        ["--tests" if files else "--library-tests", *options],
        None if files else HOME,
    )
    hits: dict[Probe, int] = defaultdict(int)
    results = []
    with ThreadPoolExecutor(2) as pool:
        for counts, outcomes in pool.map(run, [files] if files else [[it] for it in library]):
            results += outcomes
            for probe, count in counts.items():
                if probe.file in (files or library):
                    hits[probe] += count
    return Coverage(by_file(hits), results)


def _lcov(coverage: Coverage, root: Path) -> Iterator[str]:
    for name, file in coverage.files.items():
        yield from ("TN:", f"SF:{(root / name).resolve()}")
        for (line, function), count in sorted(file.functions.items()):
            label = f"{function.replace(',', '_')}:{line}"
            yield from (f"FN:{line},{label}", f"FNDA:{count},{label}")
        for line, counts in sorted(file.branches.items()):
            yield from (f"BRDA:{line},0,{i},{count}" for i, count in enumerate(counts))
        yield from (f"DA:{line},{count}" for line, count in sorted(file.lines.items()))
        for key, share in (("BR", coverage.branches(name)), ("L", coverage.lines(name))):
            yield from (f"{key}F:{share.found}", f"{key}H:{share.hit}")
        yield "end_of_record"


def coverage(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    folder = workspace.reports(*_FILES, name="coverage")
    found = measure(workspace, arguments.files, define_options(arguments))
    root = Path.cwd() if arguments.files else HOME
    (folder / "lcov.info").write_text("".join(f"{it}\n" for it in _lcov(found, root)))
    sources = {
        it: (root / it).read_bytes().decode("utf-8-sig", "replace").replace("\r", "").split("\n")
        for it in found.files
    }
    write_page(folder / "coverage.html", coverage=found, sources=sources)
    for result in found.results:
        if result.is_red:
            print_result(result)
    rows = [[it, str(found.lines(it)), str(found.branches(it))] for it in found.files]
    print_table(
        "Coverage on host",
        ["file", "lines", "branches"],
        [*rows, ["all", str(found.lines()), str(found.branches())]],
    )
    say(f"wrote {' and '.join(_FILES)} in {folder}")
    return exit_status(found.results)
