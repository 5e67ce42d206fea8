from dataclasses import replace
from xml.etree import ElementTree

import pytest

from hil.run.junit import write_junit
from hil.run.results import Result, Status, exit_status


def results(*statuses):
    return [
        Result("b", "c", "qemu", "s", f"case-{status}", Status(status), "why")
        for status in statuses
    ]


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [
        (["passed", "skipped"], 0),
        (["passed", "failed"], 1),
        (["passed", "flaky"], 1),
        (["passed", "rig-error"], 3),
        (["rig-error", "failed"], 1),
    ],
)
def test_exit_status(statuses, expected):
    assert exit_status(results(*statuses)) == expected


def test_junit_counts_flaky_as_a_failure_and_a_rig_error_as_an_error(tmp_path):
    write_junit(results(*Status), tmp_path / "junit.xml")
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert [root.get(name) for name in ("tests", "failures", "errors", "skipped")] == [
        "5",
        "2",
        "1",
        "1",
    ]
    assert {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")} == {
        "case-passed": [],
        "case-failed": ["failure"],
        "case-flaky": ["failure"],
        "case-skipped": ["skipped"],
        "case-rig-error": ["error"],
    }


def test_the_text_of_a_junit_failure_has_the_place_and_the_reason(tmp_path):
    (failed,) = results("failed")
    failed = replace(failed, reason="1 is not 2", file="a.hl", line=3, backtrace=["a.hl:3 in f"])
    write_junit([failed], tmp_path / "junit.xml")
    failure = ElementTree.parse(tmp_path / "junit.xml").find(".//failure")
    assert failure.text == "a.hl:3: 1 is not 2\n  at a.hl:3 in f"
