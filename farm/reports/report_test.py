import json

from farm.reports.report import Report
from farm.reports.terminal import publish
from hil.run.results import NO_RUNNER, Result, Status

PASSED = Result("host", "full", "native", "list", "a", Status.PASSED)
ONLY_BUILT = Result("pump", "full", NO_RUNNER, "list", "a", Status.SKIPPED, "built, not run")


def test_a_board_with_no_emulator_is_named_and_never_counts_as_tested(tmp_path, capsys):
    assert publish(Report(tmp_path, [PASSED, ONLY_BUILT], {}), tmp_path) == 0
    assert "built, not run, for lack of an emulator: pump" in capsys.readouterr().out
    assert "<td>built, not run</td>" in (tmp_path / "index.html").read_text()
    assert "built, not run" in (tmp_path / "summary.md").read_text()

    assert publish(Report(tmp_path, [ONLY_BUILT], {}), tmp_path) == 3
    assert json.loads((tmp_path / "report.json").read_text())["problems"] == ["nothing was tested"]


def test_an_emulated_board_that_skips_every_case_is_untested(tmp_path):
    skipped = Result("microbit", "full", "qemu", "list", "a", Status.SKIPPED)
    report = Report(tmp_path, [PASSED, ONLY_BUILT, skipped], {})
    assert report.problems == [(3, "every case was skipped on microbit")]
