"""The newest compiler that suits each group of units."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from support.exit_status import ExitStatus
from support.progress import Progress
from versions.builds import Builder, compare
from versions.bundle import Target
from versions.fleet.fleet_file import Group
from versions.ledger import Release
from versions.matrix.cells import RUNS, Cell, Entry, run_cells


@dataclass
class Answer:
    group: Group
    serials: list[str]
    verdict: str = "ok"
    status: ExitStatus = ExitStatus.OK
    notes: list[str] = field(default_factory=list)
    compiler: Entry | None = None
    interpreter: Entry | None = None
    image: str = ""
    """The name of the application's image, if it is ready to ship."""

    def flag(self, verdict: str, note: str, status: ExitStatus = ExitStatus.FAILED) -> None:
        self.verdict, self.status = verdict, status
        self.notes.append(note)


class CompilerSelector:
    """Recommends a compiler only after its tests pass on `boards`, in the group's configuration."""

    def __init__(
        self,
        ledger: Sequence[Release],
        builder: Builder,
        boards: Sequence[str],
        built_for: Collection[str],
        progress: Progress,
    ) -> None:
        """`built_for` has `boards`, and those of all the groups that will be asked about."""
        self._built_for = built_for
        self._ledger = ledger
        self._builder = builder
        self._boards = boards
        self._progress = progress
        self._entries: dict[str, Entry] = {}
        self._cells = cache(self._run_cells)

    def answer(self, group: Group, serials: list[str]) -> Answer:
        answer = Answer(group, serials)
        line = [release for release in self._ledger if release.version.numbers == group.interpreter]
        usable = [release for release in line if not release.withdrawn]
        answer.notes += [
            f"{release.version} is withdrawn: {release.withdrawn}"
            for release in line
            if release.withdrawn
        ]
        if not line:
            answer.flag("unknown version", f"{group.interpreter} was never released")
        elif not usable:
            answer.flag("withdrawn", "these units need another interpreter")
        else:
            self._choose(answer, usable)
        return answer

    def _entries_with(self, target: Target, releases: Sequence[Release]) -> Iterator[Entry]:
        """Yields the releases that have this target.

        Each is built only when the caller reaches it.
        """
        for release in releases:
            if f"{target}.elf" in release.firmware and target.config != "field":
                if release.commit not in self._entries:
                    bundle = self._builder.bundle_of(release, self._built_for)
                    self._entries[release.commit] = Entry(bundle, release)
                yield self._entries[release.commit]

    def _choose(self, answer: Answer, usable: list[Release]) -> None:
        target = answer.group.target
        interpreter = next(
            self._entries_with(target, sorted(usable, key=lambda release: release.retired)), None
        )
        if interpreter is None:
            answer.flag("unknown target", f"no release of {answer.group.interpreter} has {target}")
            return
        for compiler in self._entries_with(target, usable[::-1]):
            reason, status = self._rejection_reason(compiler, interpreter, target)
            if not reason:
                answer.compiler, answer.interpreter = compiler, interpreter
                return
            if status is ExitStatus.UNTESTED:
                answer.flag("untested", f"{compiler.bundle.version} {reason}", status)
                return
            answer.notes.append(f"{compiler.bundle.version} {reason}")
        answer.flag("no compiler", "./hh matrix has the evidence")

    def _rejection_reason(
        self, compiler: Entry, interpreter: Entry, target: Target
    ) -> tuple[str, ExitStatus]:
        for entry in (compiler, interpreter):
            discrepancy = entry.release and compare(entry.release, entry.bundle, self._built_for)
            if discrepancy and not discrepancy.excused:
                return (
                    f"cannot be judged: {discrepancy.version}: {discrepancy.message}",
                    ExitStatus.FAILED,
                )
        if Cell(compiler, interpreter, target, target).refusal:
            return "has another seed", ExitStatus.FAILED
        cells = self._cells(compiler, interpreter, target.config)
        if not cells:
            return f"has none of {', '.join(self._boards)}", ExitStatus.UNTESTED
        for cell in cells:
            if cell.observed != RUNS:
                return f"did not pass on {cell.target}", cell.status or ExitStatus.FAILED
        return "", ExitStatus.OK

    def _run_cells(self, compiler: Entry, interpreter: Entry, config: str) -> list[Cell]:
        targets = [Target(board, config) for board in self._boards]
        shared = compiler.bundle.firmware.keys() & interpreter.bundle.firmware.keys()
        cells = [
            Cell(compiler, interpreter, target, target) for target in targets if target in shared
        ]
        run_cells(cells, self._builder.cache, self._progress)
        return cells
