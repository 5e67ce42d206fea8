"""Builds an application for groups of units, and keeps only the images that passed there."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hil.run.results import Result, Status, exit_status
from hil.run.suite import load_cases
from support.cache import Cache
from support.exit_status import ExitStatus
from support.progress import Progress
from versions.bundle import Bundle, CompileError, Suite, Target
from versions.fleet.compilers import Answer
from versions.fleet.trial_start import Build, Starter, judge_start, start_on_test_firmware
from versions.matrix.trials import REFERENCE_BOARD, Trial, run_trials

_CASE_SECONDS = 10
_MOST_CASES_NAMED = 5


def _builtins(bundle: Bundle, target: Target) -> set[str]:
    known = bundle.description(target)["builtins"] if target in bundle.firmware else []
    return {builtin["name"] for builtin in known if builtin["number"] is not None}


@dataclass(frozen=True)
class Application:
    files: Sequence[str]
    defines: Sequence[str]
    newest: Callable[[], Bundle]
    """Gives the newest release.

    An old compiler cannot know that a name has become a builtin since.
    """
    scenario: str = ""
    """The scenario as Lisp source."""
    start: Starter = start_on_test_firmware

    def ship(
        self, answers: Sequence[Answer], folder: Path, cache: Cache, progress: Progress
    ) -> None:
        """Adds each group's outcome to its answer."""
        with tempfile.TemporaryDirectory() as scratch:
            builds = []
            for answer in answers:
                if answer.compiler and answer.interpreter:
                    image = Path(scratch, f"{answer.group}.hlo")
                    builds.append(
                        Build(answer, answer.compiler.bundle, answer.interpreter.bundle, image)
                    )
            trials = [self._prepare(build) for build in builds]
            results = run_trials(filter(None, trials), cache, progress)
            for build, trial in zip(builds, trials, strict=True):
                if trial:
                    _judge_tests(build.answer, results[trial.key()])
                if not build.answer.status:
                    self._start(build)
                if not build.answer.status:
                    folder.mkdir(parents=True, exist_ok=True)
                    shutil.copy(f"{build.image}.lines", folder)
                    shutil.copy(build.image, folder)
                    build.answer.image = build.image.name

    def _start(self, build: Build) -> None:
        if self.scenario:
            prologue = build.image.with_name("scenario.hl")
            prologue.write_text(f"(simulate-from-here {self.scenario} (fn (event) nil))")
            boxed = replace(self, files=[str(prologue), *self.files])
            try:
                boxed._compile(build, "-g", build.answer.group.target, build.simulated_image)
            except CompileError as error:
                note = f"this compiler cannot put it in the scenario: {error}"
                build.answer.flag("untested", note, ExitStatus.UNTESTED)
                return
        judge_start(build, self.start)

    def _compile(self, build: Build, option: str, target: Target, output: Path) -> Path:
        defines = [word for name in self.defines for word in ("-D", name)]
        build.compiler.compile([option, *defines, "--", *self.files], target, output, Path.cwd())
        return output

    def _prepare(self, build: Build) -> Trial | None:
        """Compiles the image. Returns the trial of the tests, if there are any to run."""
        target = build.answer.group.target
        large = Target(REFERENCE_BOARD, target.config)
        try:
            self._compile(build, "-g", target, build.image)
            cases = self._compile(build, "--tests", target, Path(f"{build.image}.tests"))
        except CompileError as error:
            if str(error).endswith(f"no tests in {self.files[0]}"):
                build.answer.verdict = "no tests"
                build.answer.notes.append("the application has no tests, so it was only started")
            else:
                self._explain(build, str(error))
            return None
        if lost := [case.name for case in load_cases(cases) if case.is_for_no_board]:
            build.answer.flag("tests fail", f"#ifdef leaves out on every board: {', '.join(lost)}")
            return None
        reference = Path(f"{build.image}.reference")
        try:
            self._compile(build, "--tests", large, reference)
        except CompileError:  # It is for this board alone, so no case can be measured on the host.
            reference.write_text('{"cases": []}')
        return Trial(
            build.interpreter.firmware[target],
            build.interpreter.firmware_digest(target),
            Suite("application", [], _CASE_SECONDS),
            cases,
            reference=(build.compiler.firmware[large], reference),
        )

    def _explain(self, build: Build, message: str) -> None:
        group = build.answer.group
        found = re.search(
            r"^(.*): error: .*?(unknown name|lacks the builtin) '([^']+)'", message, re.MULTILINE
        )
        if found and (found[2] != "unknown name" or self._is_builtin_now(found[3], group.target)):
            lack = (
                f"interpreter {group.interpreter} for {group.target} lacks the builtin '{found[3]}'"
            )
            build.answer.flag("lacks a builtin", f"{found[1]}: {lack}")
        else:
            build.answer.flag("does not compile", message)

    def _is_builtin_now(self, name: str, target: Target) -> bool:
        return name in _builtins(self.newest(), Target(target.board, "full"))


def _judge_tests(answer: Answer, results: list[Result]) -> None:
    others = [result for result in results if result.status is not Status.PASSED]
    answer.notes += [
        f"{result.file}:{result.line}: {result.case} {result.status}: {result.reason}"
        for result in others[:_MOST_CASES_NAMED]
    ]
    tally = f"{len(results) - len(others)} of {len(results)} tests passed"
    if status := exit_status(results):
        answer.flag("tests fail" if status is ExitStatus.FAILED else "untested", tally, status)
    elif any(result.bytes_needed for result in others):
        answer.flag("does not fit", tally)
    elif len(others) == len(results):
        answer.flag("untested", tally, ExitStatus.UNTESTED)
    else:
        answer.notes.append(tally)
