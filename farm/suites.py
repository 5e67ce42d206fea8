"""Runs the farm's suites as Bazel tests, and gathers a result for every one that was asked for."""

import json
import re
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from farm.bazel import BUILD_FAILED, Bazel, board_jobs
from farm.labels import output_of, plain, tagged
from farm.workspace import Workspace, check_known
from hil.errors import InputError
from hil.firmware import Firmware
from hil.results import ExitStatus, Result, Status, exit_status, results_in
from hil.suite import Case, load_cases
from hil.verdict import show
from qemu.board import runner_of

WHOLE_SUITE = "(whole suite)"
_COMPLAINT_CHARACTERS = 2000
_ERROR = re.compile(r"\b[Ee]rror:|undefined reference|multiple definition|will not fit")
_PROOFS = ("stdlib", "tests/conformance", "tests/language")


@dataclass(frozen=True)
class SuiteTest:
    label: str
    suite: str
    board: str
    config: str
    arguments: tuple[str, ...]
    firmware: str

    @property
    def is_google_test(self) -> bool:
        return "--google-test" in self.arguments

    @property
    def is_external(self) -> bool:
        """Whether it is one of Hedgehog's own, run by a project."""
        return self.label.startswith("@")

    @property
    def case_seconds(self) -> float:
        return float(_option(self.arguments, "--case-seconds"))

    @property
    def declaration(self) -> str:
        """The label of its `hh_test`."""
        return self.label.rsplit(".", 2)[0]

    @property
    def description(self) -> str:
        """That of its firmware."""
        return self.file("--google-test" if self.is_google_test else "--target")

    def file(self, option: str, place: int = 0) -> str:
        """The path among Bazel's outputs of a file that the runner is given."""
        return output_of(_option(self.arguments, option, place).removeprefix("$(rootpath ")[:-1])


def _option(arguments: Sequence[str], name: str, place: int = 0) -> str:
    return arguments[arguments.index(name) + 1 + place]


@dataclass(frozen=True)
class SuiteResults:
    results: list[Result]
    firmware: dict[tuple[str, str], Firmware]
    """By board and configuration, for those that were built."""
    actions: dict[str, int]
    """How many Bazel ran in each way, such as `remote cache hit`."""


def _tests_in(bazel: Bazel, packages: str) -> Iterator[SuiteTest]:
    for label, it in bazel.rules(rf'attr(tags, "\[farm, firmware=", tests({packages}))'):
        _, board, config = label.rsplit(".", 2)
        firmware = plain(tagged(it["tags"], "firmware"))
        yield SuiteTest(
            label, _option(it["args"], "--name"), board, config, tuple(it["args"]), firmware
        )


@cache
def list_tests(workspace: Workspace) -> Sequence[SuiteTest]:
    """A project has its own, and those that prove the VM on the boards that it has added."""
    tests = list(_tests_in(workspace.bazel, "//..."))
    if workspace.is_project:
        proofs = _tests_in(workspace.bazel, " + ".join(f"@hedgehog//{it}:all" for it in _PROOFS))
        tests += [it for it in proofs if not it.firmware.startswith("@")]
    declared: dict[str, str] = {}
    for it in tests:
        if (other := declared.setdefault(it.suite, it.declaration)) != it.declaration:
            raise InputError(f"the suites {other} and {it.declaration} need different names")
    return sorted(tests, key=lambda it: it.label)


def choose_tests(workspace: Workspace, **filters: Sequence[str]) -> list[SuiteTest]:
    """Each filter is named for a field of `SuiteTest`. An empty one lets all through."""
    tests = list(list_tests(workspace))
    for field, wanted in filters.items():
        check_known(field, wanted, {getattr(test, field) for test in tests})
    for field, wanted in filters.items():
        tests = [test for test in tests if not wanted or getattr(test, field) in wanted]
    if not tests:
        raise InputError("no suite runs on these boards in these configurations")
    return tests


def _path(file: dict[str, str]) -> Path:
    return Path(unquote(urlparse(file["uri"]).path))


def _key(event_id: dict[str, Any]) -> str:
    return json.dumps(event_id, sort_keys=True)


def _complaint(event: dict[str, Any]) -> str:
    """What a build event says went wrong, if anything. A compiler's first error tells most."""
    if "stderr" not in event.get("action", {}):
        detail = (event.get("action") or event.get("completed", {})).get("failureDetail", {})
        return str(detail.get("message") or event.get("aborted", {}).get("description", ""))
    lines = _path(event["action"]["stderr"]).read_text(errors="backslashreplace").splitlines()
    first = next((at for at, line in enumerate(lines) if _ERROR.search(line)), 0)
    text = "\n".join(lines[first:]).strip()
    return text[:_COMPLAINT_CHARACTERS] + ("..." if len(text) > _COMPLAINT_CHARACTERS else "")


class _Events:
    """What one invocation's build event stream says. Files of earlier runs are never consulted."""

    def __init__(self, stream: Path) -> None:
        lines = stream.read_text().split("\n")[:-1] if stream.exists() else []
        events: list[dict[str, Any]] = [json.loads(line) for line in lines]
        self.tests = {
            plain(it["id"]["testResult"]["label"]): it["testResult"]
            for it in events
            if "testResult" in it
        }
        self.built = {
            plain(it["id"]["targetCompleted"]["label"])
            for it in events
            if it.get("completed", {}).get("success")
        }
        texts = {_key(it["id"]): _complaint(it) for it in events}
        self.complaints: dict[str, str] = {}
        """For each target that was not built, the errors of the steps that it needed."""
        for event in events:
            target = event["id"].get("targetCompleted") or event["id"].get("targetConfigured")
            causes = [texts.get(_key(it), "") for it in event.get("children", [])]
            text = "\n".join(dict.fromkeys(filter(None, causes))) or texts[_key(event["id"])]
            if target and text:
                # A target's completion comes after its configuration, and says more.
                self.complaints[plain(target["label"])] = text
        summaries = [it["buildMetrics"]["actionSummary"] for it in events if "buildMetrics" in it]
        self.actions = {
            it["name"]: it.get("count", 0)
            for summary in summaries
            for it in summary.get("runnerCount", [])
            if it["name"] not in ("total", "internal")
        }


def _test_log(event: dict[str, Any]) -> Path:
    return next(_path(it) for it in event["testActionOutput"] if it["name"] == "test.log")


def _saved(event: dict[str, Any], name: str) -> str | None:
    """A file that the test program left among its outputs."""
    try:
        with zipfile.ZipFile(_test_log(event).parent / "test.outputs/outputs.zip") as archive:
            return archive.read(name).decode()
    except (FileNotFoundError, KeyError, zipfile.BadZipFile):
        return None


def _usage_error(test: SuiteTest, events: _Events) -> str | None:
    event = events.tests.get(test.label)
    return _saved(event, "usage-error.txt") if event and event["status"] != "PASSED" else None


def _results_of(test: SuiteTest, runner: str, events: _Events, status: int) -> Iterator[Result]:
    def whole_suite(status: Status, reason: str) -> Result:
        return Result(test.board, test.config, runner, test.suite, WHOLE_SUITE, status, reason)

    event = events.tests.get(test.label)
    if event is None:
        if status != BUILD_FAILED:
            yield whole_suite(Status.RIG_ERROR, f"not run: Bazel ended with status {status}")
            return
        complaint = events.complaints.get(test.label, "see Bazel's output")
        yield whole_suite(Status.FAILED, f"it could not be built: {complaint}")
        return

    if message := _usage_error(test, events):
        yield whole_suite(Status.FAILED, message)
        return
    saved = _saved(event, "results.json")
    results = None if saved is None else results_in(json.loads(saved))
    yield from results or []
    # An empty list is the suite's way to say that it has none of the cases asked for.
    explained = results is not None and (not results or any(it.is_red for it in results))
    if results is None or (event["status"] != "PASSED" and not explained):
        log = show(_test_log(event).read_bytes())
        yield whole_suite(Status.RIG_ERROR, f"the test program ended as {event['status']}: {log}")


def cases_with_lines(bazel: Bazel, tests: Sequence[SuiteTest]) -> dict[SuiteTest, list[Case]]:
    """Those that the tests run lack the lines of the library."""
    if tests:
        bazel.build("--output_groups=lines", *(f"{it.label}.compile" for it in tests))
    return {it: load_cases(bazel.outputs / f"{it.file('--target', 1)}.lines") for it in tests}


def _with_backtrace(result: Result, cases: Sequence[Case]) -> Result:
    for case in cases:
        if case.name == result.case:
            return replace(result, backtrace=list(map(str, case.lines.places(result.offsets))))
    return result


def _check_usage(found: dict[SuiteTest, list[Result]], events: _Events) -> None:
    """A failure elsewhere outranks a usage error, which the report then shows beside it."""
    errors = {test: message for test in found if (message := _usage_error(test, events))}
    others = [result for test in found if test not in errors for result in found[test]]
    if errors and exit_status(others) is not ExitStatus.FAILED:
        lines = (f"{test.suite} on {test.board}: {message}" for test, message in errors.items())
        raise InputError("\n".join(dict.fromkeys(lines)))


def run_tests(
    bazel: Bazel, tests: Sequence[SuiteTest], cases: Sequence[str], jobs: int | None = None
) -> SuiteResults:
    descriptions = {it.firmware: it.description for it in tests}
    with tempfile.TemporaryDirectory() as scratch:
        stream = Path(scratch, "events.json")
        labels = Path(scratch, "labels")
        labels.write_text("\n".join([*descriptions, *(test.label for test in tests)]))
        status = bazel.call(
            "test",
            *board_jobs(jobs),
            "--remote_download_outputs=all",
            "--zip_undeclared_test_outputs",
            "--nobuild_event_json_file_path_conversion",
            "--keep_going",
            "--test_output=summary",
            "--test_summary=none",
            "--ui_event_filters=-info" + ",-fail" * bool(cases),
            f"--build_event_json_file={stream}",
            *(f"--test_arg=--case={case}" for case in cases),
            f"--target_pattern_file={labels}",
        )
        events = _Events(stream)

    loaded = {
        label: Firmware.load(bazel.outputs / description)
        for label, description in descriptions.items()
        if label in events.built
    }
    firmware = {}
    found = {}
    for test in tests:
        built = loaded.get(test.firmware)
        if built and not test.is_google_test:
            firmware[test.board, test.config] = built
        runner = runner_of(built) if built else "native" if test.board == "host" else "qemu"
        found[test] = list(_results_of(test, runner, events, status))
    _check_usage(found, events)
    cases_of = cases_with_lines(
        bazel, [it for it in tests if any(one.offsets for one in found[it])]
    )
    results = [_with_backtrace(one, cases_of.get(it, [])) for it in tests for one in found[it]]
    if not any(result.is_red for result in results):
        for absent in sorted(set(cases) - {result.case for result in results}):
            raise InputError(f"none of these suites has a case {absent!r}")
    return SuiteResults(results, firmware, events.actions)
