"""What `./hh farm --failed` runs again."""

import pytest

from farm.bazel.declarations import SuiteTest
from farm.bazel.suites import SuiteResults
from farm.bazel.workspace import Workspace
from farm.cli.main import parse_arguments
from farm.reports.last_run import load_last_run
from farm.runs import farm
from hil.run.results import Result, Status
from support.errors import InputError, ToolError


class StubbedFarm:
    """`./hh farm` in this process, with no Bazel. It records what it was asked to run."""

    def __init__(self, folder, monkeypatch):
        self.workspace = Workspace(folder, folder / "out", installer=None)
        self.suites = {"list": "passed", "queue": "passed"}
        self.is_matrix_broken = False
        for name in ("choose_tests", "_run_suites", "run_matrix"):
            monkeypatch.setattr(farm, name, getattr(self, name))
        monkeypatch.setattr(farm, "tests_in_no_suite", lambda *_: [])
        matrix = {"exit_status": 0, "tested": "", "hardware": ""}
        for part in ("versions", "interpreters", "targets", "cells", "discrepancies", "changes"):
            matrix[part] = []
        monkeypatch.setattr(farm.matrix_report, "write", lambda *_: matrix)
        monkeypatch.setattr(farm, "require_interpreters", lambda *_: None)

    def choose_tests(self, _, boards, configs, suites):
        names = [name for name in self.suites if not suites or name in suites]
        return [SuiteTest(name, name, "host", "full") for name in names]

    def _run_suites(self, _, tests, arguments):
        self.ran += [test.suite for test in tests]
        statuses = {test.suite: Status(self.suites[test.suite]) for test in tests}
        results = [
            Result("host", "full", "native", name, "a", status) for name, status in statuses.items()
        ]
        return SuiteResults(results, {}, {})

    def run_matrix(self, _, boards, *others, ran):
        self.ran.append(f"matrix on {boards}")
        if self.is_matrix_broken:
            raise ToolError("it is broken")

    def __call__(self, *words):
        self.ran = []
        arguments = parse_arguments(["farm", *words])
        return arguments.command.run(self.workspace, arguments), self.ran


@pytest.fixture
def stubbed(tmp_path, monkeypatch):
    return StubbedFarm(tmp_path, monkeypatch)


def test_failed_reruns_a_red_matrix_as_it_was_run(stubbed):
    stubbed.is_matrix_broken = True
    assert stubbed("--board", "host")[0] == 3
    assert stubbed("--suite", "list") == (0, ["list"])
    assert stubbed("--failed") == (3, ["matrix on ['host']"])
    stubbed.is_matrix_broken = False
    assert stubbed("--failed") == (0, ["matrix on ['host']"])
    assert stubbed("--failed") == (0, [])


def test_an_unknown_interpreter_is_refused_at_once_and_not_remembered(stubbed):
    stubbed()
    with pytest.raises(InputError, match="unknown interpreter"):
        stubbed("--interpreter", "9.9.9")
    assert stubbed.ran == []
    assert not load_last_run(stubbed.workspace.reports()).red_matrices


def test_failed_is_not_green_when_the_failed_suite_is_gone(stubbed, capsys):
    stubbed.suites["queue"] = "failed"
    stubbed()
    assert stubbed("--failed") == (1, ["queue"])
    del stubbed.suites["queue"]
    assert stubbed("--failed") == (3, [])
    assert "no longer declared: queue on host full" in capsys.readouterr().out


def test_failed_is_not_green_after_a_run_that_did_not_finish(stubbed, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    stubbed()
    monkeypatch.setattr(farm, "_run_suites", interrupt)
    with pytest.raises(KeyboardInterrupt):
        stubbed()
    with pytest.raises(ToolError, match="did not finish"):
        stubbed("--failed")
