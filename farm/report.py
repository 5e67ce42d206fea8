"""The farm's report: a page, JSON, JUnit XML and a terminal table."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from farm import matrix_report
from farm.night import Night
from farm.rendering import hardware_statement, marked, print_table, write_json, write_page
from farm.shards import Shard
from farm.suites import WHOLE_SUITE
from farm.workspace import say
from hil.firmware import Firmware
from hil.junit import write_junit
from hil.results import ExitStatus, Result, Status, exit_status, worst
from hil.text import printable

FILES = ("index.html", "report.json", "junit.xml")
_MOST_FAILURES_PRINTED = 20
_SIZES = ("board", "config", "stand_in", "flash_used", "flash_bytes", "ram_used", "ram_bytes")

Sizes = dict[tuple[str, str], dict[str, Any]]
"""What the report tells of each firmware, by board and configuration."""


def sizes_of(firmware: dict[tuple[str, str], Firmware]) -> Sizes:
    return {target: {key: getattr(it, key) for key in _SIZES} for target, it in firmware.items()}


@dataclass(frozen=True)
class Tally:
    results: list[Result]

    @property
    def is_well(self) -> bool:
        return not any(result.is_red for result in self.results)

    def __str__(self) -> str:
        counts = Counter(result.status for result in self.results)
        return ", ".join(f"{counts[it]} {it}" for it in Status if counts[it]) or "not run"


@dataclass(frozen=True)
class Finding:
    """One case that did not pass, with all the targets where it did so in the same way."""

    results: list[Result]
    source: str

    @property
    def first(self) -> Result:
        return self.results[0]

    @property
    def targets(self) -> str:
        return ", ".join(f"{it.unit or it.board} {it.config}" for it in self.results)

    def rerun(self, command: Sequence[str]) -> str:
        first = self.first
        words = [*command, "--board", first.board, "--config", first.config]
        words += ["--suite", first.suite]
        if first.case != WHOLE_SUITE:
            words += [f"--case={first.case}"] if first.case[0] == "-" else ["--case", first.case]
        return shlex.join(words)


@dataclass
class Report:
    root: Path
    results: list[Result]
    firmware: Sizes
    matrix: matrix_report.Summary | None = None
    problems: list[tuple[ExitStatus, str]] = field(default_factory=list)
    """What went wrong outside any case."""
    notes: list[str] = field(default_factory=list)
    """What the user should know, though it turns nothing red."""
    command: Sequence[str] = ("./hh", "farm")
    """What runs a case again."""
    night: Night | None = None
    coverage: str = ""
    shard: Shard | None = None
    actions: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        tested = {it.board for it in self.results if it.status is not Status.SKIPPED}
        # A shard may have only suites that a board cannot run. The merge sees them all.
        for board in [] if self.shard else sorted({it.board for it in self.results} - tested):
            self.problems.append((ExitStatus.UNTESTED, f"every case was skipped on {board}"))
        for board, config in [] if self.shard else sorted(self._too_small()):
            if board in tested:
                self.problems.append((ExitStatus.UNTESTED, f"no case fits {board} in {config}"))
        if not self.results:
            self.problems.append((ExitStatus.UNTESTED, "nothing was tested"))

    def _too_small(self) -> set[tuple[str, str]]:
        """The targets that ran no case, though they have the builtins for some."""
        ran = {(it.board, it.config) for it in self.results if it.status is not Status.SKIPPED}
        return {(it.board, it.config) for it in self.results if it.bytes_needed} - ran

    @property
    def status(self) -> ExitStatus:
        others = [status for status, _ in self.problems]
        others += [ExitStatus(self.matrix["exit_status"])] if self.matrix else []
        return worst([exit_status(self.results), *others])

    @property
    def configs(self) -> list[str]:
        return sorted({result.config for result in self.results})

    def grid(self) -> list[tuple[str, str, list[Tally]]]:
        """For each board: its name, what ran it, and a tally for each configuration."""
        boards: dict[str, list[Result]] = defaultdict(list)
        for result in self.results:
            boards[result.board].append(result)
        configs = self.configs
        return [
            (
                board,
                self._ran_on(results),
                [Tally([it for it in results if it.config == config]) for config in configs],
            )
            for board, results in sorted(boards.items())
        ]

    def _ran_on(self, results: list[Result]) -> str:
        result = results[0]
        if result.runner == "rig":
            units = {it.unit + " (emulated)" * it.emulated for it in results if it.unit}
            return ", ".join(sorted(units)) or "no unit"
        firmware = self.firmware.get((result.board, result.config))
        if firmware and firmware["stand_in"] and result.runner == "qemu":
            return f"QEMU, {firmware['stand_in']} as a stand-in"
        return {"native": "this machine", "qemu": "QEMU"}[result.runner]

    def findings(self, red: bool) -> list[Finding]:
        groups: dict[tuple[object, ...], list[Result]] = defaultdict(list)
        for it in self.results:
            if it.status is not Status.PASSED and it.is_red == red:
                groups[it.suite, it.case, it.status, it.reason, it.line].append(it)
        return [Finding(group, self._source_line(group[0])) for group in groups.values()]

    def _source_line(self, result: Result) -> str:
        path = self.root / result.file
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return b"".join(lines[result.line - 1 : result.line]).decode(errors="replace").strip()

    def write(self, folder: Path) -> None:
        when = datetime.now(UTC).isoformat(timespec="seconds")
        content = {
            "format": 1,
            "finished": when,
            "exit_status": self.status,
            "problems": [message for _, message in self.problems],
            "problem_statuses": [status for status, _ in self.problems],
            "notes": self.notes,
            "has_matrix": bool(self.matrix),
            "coverage": self.coverage,
            "firmware": list(self.firmware.values()),
            "shard": self.shard and asdict(self.shard),
            "actions": self.actions,
            "results": [vars(result) for result in self.results],
        }
        write_json(folder / "report.json", content | (self.night.as_json() if self.night else {}))
        write_junit([*self.results, *self._other_results()], folder / "junit.xml")
        values: dict[str, object] = {"matrix": self.matrix}
        values["grid"] = self.matrix and matrix_report.grid(self.matrix)
        values["statement"] = hardware_statement(self.results)
        write_page(
            folder / "index.html", report=self, when=when, total=Tally(self.results), **values
        )

    def _other_results(self) -> list[Result]:
        """For a CI that reads only JUnit: all else that decides the exit status."""

        def result(suite: str, case: str, status: ExitStatus, reason: str) -> Result:
            verdicts = {ExitStatus.ALL_WELL: Status.PASSED, ExitStatus.FAILED: Status.FAILED}
            return Result(
                "all", "all", "", suite, case, verdicts.get(status, Status.RIG_ERROR), reason
            )

        others = [result("farm", "complete run", *problem) for problem in self.problems]
        if self.matrix:
            status = self.matrix["exit_status"]
            others.append(result("matrix", "as expected", status, "see matrix.html"))
        return others

    def print(self, folder: Path) -> None:
        failures = self.findings(red=True)
        for finding in failures[:_MOST_FAILURES_PRINTED]:
            first = finding.first
            lines = [f"{first.status.upper()} {first.suite}/{first.case} on {finding.targets}"]
            lines += [f"{first.file}:{first.line}: {finding.source}"] * bool(first.file)
            lines += [*first.reason.splitlines(), *(f"at {it}" for it in first.backtrace)]
            print(printable("\n  ".join([*lines, finding.rerun(self.command)])))
        if len(failures) > _MOST_FAILURES_PRINTED:
            print(f"and {len(failures) - _MOST_FAILURES_PRINTED} more in the report")
        print_table(
            "Cases by board and configuration",
            ["board", "ran on", *self.configs],
            (
                [board, ran_on, *(marked(str(it), it.is_well) for it in tallies)]
                for board, ran_on, tallies in self.grid()
            ),
        )
        if self.matrix:
            matrix_report.print_matrix(self.matrix)
        if self.night:
            self.night.print()
        for note in self.notes:
            print(printable(f"note: {note}"))
        for _, message in self.problems:
            print(printable(message))
        part = f", in {self.shard} only" if self.shard else ""
        print(f"{'RED' if self.status else 'GREEN'}: {Tally(self.results)}{part}")
        say(f"the report is {folder / 'index.html'}")

    def publish(self, folder: Path) -> ExitStatus:
        self.write(folder)
        self.print(folder)
        return self.status
