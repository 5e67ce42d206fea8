"""Plants faults in a copy of this checkout, and compares `./hh farm`'s verdicts with an oracle.

A fault must be red, and a control green. Neither may be blamed on the rig.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tests.campaign import cc_faults, driver_faults, library_faults, lisp_faults
from tests.commands.project import Scratch

_SMALL_BOARD = "microbit"
BOARDS = {"host", _SMALL_BOARD, driver_faults.BOARD}


@dataclass(frozen=True)
class Counts:
    lisp: int
    library: int
    cc: int
    drivers: int


@dataclass(frozen=True)
class Trial:
    area: str
    name: str
    kind: str
    should_be_red: bool
    statuses: frozenset[str]
    """Every status that the farm reported for this trial."""

    @property
    def misjudgement(self) -> str:
        if "rig-error" in self.statuses:
            return "blamed on the rig"
        if self.should_be_red:
            return "" if self.statuses & {"failed", "flaky"} else "false green"
        return "" if self.statuses - {"skipped"} == {"passed"} else "false red"


def _declare(project, package, rule, suites, boards, case_seconds, **more):
    """Writes a package of suites. `suites` maps each suite's name to its files' names and texts."""
    lines = [f'load("//rules:defs.bzl", "{rule}")']
    labels = [f"//platforms/boards/{board}" for board in boards]
    for name, files in suites.items():
        attributes = {"name": name, "srcs": [*files], "boards": labels} | more
        words = "".join(f"{key} = {value!r}, " for key, value in attributes.items())
        lines.append(f"{rule}({words}case_seconds = {case_seconds})")
        for file, text in files.items():
            project.write(f"{package}/{file}", text)
    project.write(f"{package}/BUILD", "\n".join(lines) + "\n")


def _farm(project, suites) -> dict[str, frozenset[str]]:
    """Runs the farm and returns each suite's statuses.

    Checks that the exit status agrees with them.
    """
    process = project.start("farm", "--config=full", *(f"--suite={name}" for name in suites))
    _, complaints = process.communicate()
    assert (project.out / "farm/report.json").exists(), complaints
    found = defaultdict(set)
    for result in project.report("report.json")["results"]:
        found[result["suite"]].add(result["status"])
    is_red = any(statuses - {"passed", "skipped"} for statuses in found.values())
    assert bool(process.returncode) == is_red, complaints
    return {name: frozenset(found[name]) for name in suites}


def _lisp_trials(project, rng, count, _folder) -> Iterator[Trial]:
    suites = lisp_faults.suites(rng, count)
    files = {suite.name: {f"{suite.name}.hl": suite.source} for suite in suites}
    _declare(project, "planted/lisp", "hh_test", files, ["host", _SMALL_BOARD], 1)
    found = _farm(project, files)
    for suite in suites:
        yield Trial("test files", suite.name, suite.kind, suite.kind != "none", found[suite.name])


def _library_trials(project, rng, count, folder) -> Iterator[Trial]:
    calls = library_faults.probes(rng)
    files = {"calls": {"calls.hl": library_faults.suite_source(calls)}}
    _declare(project, "planted/library", "hh_test", files, ["host"], 1)
    yield Trial("library", "as it is", "none", False, _farm(project, files)["calls"])

    tools = ["compiler/hhc", "platforms/linux/hhi"]
    labels = ["//" + ":".join(tool.rsplit("/", 1)) for tool in tools]
    project.hh("bazel", "build", *labels, expect=0)
    for tool in tools:
        shutil.copy(Path(project.bazel_info("bazel-bin"), tool), folder)
    faults = library_faults.faults(rng, calls, project.root / "stdlib", folder, folder)
    for mutant in islice(faults, count):
        file = f"stdlib/{mutant.file}"
        source = (project.root / file).read_text()
        project.write(file, mutant.applied(source))
        found = _farm(project, files)["calls"]
        project.write(file, source)
        kind = "a number" if mutant.old[-1].isdigit() else f"{mutant.old} to {mutant.new}"
        yield Trial("library", f"{file} at byte {mutant.offset}", kind, True, found)


def _cc_trials(project, rng, count, folder) -> Iterator[Trial]:
    suites = cc_faults.suites(rng, count + count // 4)  # Every fifth is a control.
    files = {suite.name: suite.files for suite in suites}
    boards = ["host", driver_faults.BOARD]
    _declare(project, "planted/cc", "hh_cc_test", files, boards, 3, deps=["@googletest//:gmock"])
    _farm(project, files)
    found = defaultdict(set)
    for result in project.report("report.json")["results"]:
        found[result["suite"], result["board"]].add(result["status"])
    for suite in suites:
        is_red = not cc_faults.plain_verdict(suite, folder / suite.name)
        on_boards = []
        for board in boards:
            name, statuses = f"{suite.name} on {board}", frozenset(found[suite.name, board])
            on_boards.append(Trial("C and C++", name, suite.kind, is_red, statuses))
        # Yield one trial for each suite, and prefer a board on which the farm was wrong.
        yield max(on_boards, key=lambda trial: trial.misjudgement)


def _driver_trials(project, rng, count, _folder) -> Iterator[Trial]:
    files = {"drivers": {"drivers.hl": driver_faults.SUITE}}
    _declare(project, "planted/drivers", "hh_test", files, [driver_faults.BOARD], 1)
    yield Trial("drivers", "as they are", "none", False, _farm(project, files)["drivers"])
    for fault in driver_faults.faults(rng, count):
        source = (project.root / fault.file).read_text()
        project.edit(fault.file, fault.old, fault.new)
        project.hh("bazel", "build", f"//platforms/boards/{driver_faults.BOARD}:full", expect=0)
        found = _farm(project, files)["drivers"]
        project.write(fault.file, source)
        yield Trial("drivers", fault.file, fault.kind, True, found)


def trials(project: Scratch, seed: int, counts: Counts) -> Iterator[Trial]:
    areas = {
        _lisp_trials: counts.lisp,
        _library_trials: counts.library,
        _cc_trials: counts.cc,
        _driver_trials: counts.drivers,
    }
    for area, count in areas.items():
        with tempfile.TemporaryDirectory() as folder:
            if count:
                yield from area(project, random.Random(seed), count, Path(folder))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("counts", type=int, nargs=4, help="test files, library, C++, drivers")
    arguments = parser.parse_args()
    done = []
    with tempfile.TemporaryDirectory() as folder, Scratch.create(Path(folder), BOARDS) as project:
        for trial in trials(project, arguments.seed, Counts(*arguments.counts)):
            done.append(trial)
            if trial.misjudgement:
                print(f"{trial.misjudgement}: {trial.name} ({trial.kind})", flush=True)
    faults = [trial for trial in done if trial.should_be_red]
    for area, count in Counter(trial.area for trial in faults).items():
        kinds = {trial.kind for trial in faults if trial.area == area}
        print(f"{area}: {count} faults of {len(kinds)} kinds")
    wrong = Counter(trial.misjudgement for trial in done)
    print(
        f"{len(faults)} faults and {len(done) - len(faults)} controls: "
        f"{wrong['false green']} false green, {wrong['false red']} false red, "
        f"{wrong['blamed on the rig']} blamed on the rig"
    )
    return int(any(trial.misjudgement for trial in done))


if __name__ == "__main__":
    sys.exit(main())
