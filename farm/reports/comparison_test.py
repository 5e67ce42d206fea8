"""Sequences of runs in one output folder."""

import json

import pytest

from farm.reports.comparison import Comparison, Run
from farm.reports.last_run import FILE, load_last_run
from farm.reports.revision import Revision
from farm.reports.scope import Scope
from hil.run.results import WHOLE_SUITE, Status
from support.errors import InputError

LIST, QUEUE = ("list", "host", "full"), ("queue", "host", "full")
ONLY_LIST = Scope(suite=["list"])


def sizes(flash=100, ram=10, board="host", **symbols):
    row = {"board": board, "config": "full", "flash_used": flash, "ram_used": ram}
    return {(board, "full"): row | {"symbols": {"flash": symbols, "ram": {}}}}


def older_report(status="passed", flash=100):
    """It has no commit, scope or symbols."""
    where = {"board": "host", "config": "full"}
    return json.dumps(
        {
            "format": 1,
            "exit_status": int(status != "passed"),
            "problems": [],
            "firmware": [where | {"flash_used": flash, "ram_used": 10}],
            "results": [where | {"suite": "list", "case": "a", "status": status}],
        }
    )


@pytest.fixture
def run(tmp_path):
    def run(cases=None, firmware=None, scope=None, limit=None, baseline=None, **others):
        statuses = {
            key: {case: Status(status) for case, status in found.items()}
            for key, found in (cases or {LIST: {"a": "passed"}}).items()
        }
        comparison = Comparison(tmp_path, load_last_run(tmp_path), baseline, limit)
        firmware = sizes() if firmware is None else firmware
        return comparison.finish(Run(statuses, firmware, scope or Scope(), Revision(), **others))

    return run


def changed(outcome):
    found = outcome.changes.cases
    return {kind: [change.case for change in found[kind]] for kind in found if found[kind]}


def growth(outcome):
    return [status for status, _ in outcome.growth.problems]


@pytest.mark.parametrize(
    ("was", "now", "kind"),
    [
        ("passed", "failed", "new_failures"),
        ("skipped", "flaky", "new_failures"),
        (None, "failed", "new_failures"),
        ("failed", "passed", "fixes"),
        ("passed", "skipped", "new_skips"),
        ("failed", "skipped", "new_skips"),
        ("failed", None, "gone"),
        ("failed", "flaky", None),
        ("passed", "rig-error", None),
        ("rig-error", "passed", None),
        (None, "passed", None),
    ],
)
def test_each_change_of_a_case(run, was, now, kind):
    def suite(status):
        return {LIST: {"other": "passed"} | ({"a": status} if status else {})}

    assert run(suite(was)).changes is None
    assert changed(run(suite(now))) == ({kind: ["a"]} if kind else {})


@pytest.mark.parametrize(
    "scope", [ONLY_LIST, Scope(case=["a"]), Scope(failed=[LIST]), Scope(is_part=True)]
)
def test_a_narrow_run_forgets_nothing(run, tmp_path, scope):
    run({LIST: {"a": "passed"}, QUEUE: {"b": "failed", "c": "passed"}})
    assert changed(run(scope=scope)) == {}
    assert load_last_run(tmp_path).red == {QUEUE: ["b"]}
    assert changed(run({QUEUE: {"b": "passed"}})) == {"fixes": ["b"], "gone": ["c", "a"]}
    assert load_last_run(tmp_path).red == {}


def test_one_case_that_passes_leaves_its_suite_red(run, tmp_path):
    run({LIST: {"a": "failed", "b": "failed"}})
    assert changed(run(scope=Scope(case=["a"]))) == {"fixes": ["a"]}
    assert load_last_run(tmp_path).red == {LIST: ["b"]}


def test_what_a_narrow_baseline_left_out_is_not_called_new(run):
    run(scope=ONLY_LIST)
    outcome = run({LIST: {"a": "passed"}, QUEUE: {"b": "skipped"}})
    assert (changed(outcome), outcome.changes.not_compared) == ({}, 1)


def test_a_new_suite_is_new_where_the_baseline_ran_every_suite(run):
    run(scope=Scope(board=["host"]))
    elsewhere = {("queue", "microbit", "full"): {"c": "failed"}}
    outcome = run({LIST: {"a": "passed"}, QUEUE: {"b": "failed"}} | elsewhere)
    assert (changed(outcome), outcome.changes.not_compared) == ({"new_failures": ["b"]}, 1)


def test_a_suite_that_does_not_build_keeps_its_cases(run, tmp_path):
    run({LIST: {"a": "passed", "b": "skipped"}})
    assert changed(run({LIST: {WHOLE_SUITE: "failed"}})) == {"new_failures": [WHOLE_SUITE]}
    assert LIST in load_last_run(tmp_path).red
    assert changed(run({LIST: {"a": "passed", "b": "skipped"}})) == {"fixes": [WHOLE_SUITE]}


def test_a_rig_error_is_rerun_and_keeps_the_last_verdict(run, tmp_path):
    run()
    run({LIST: {"a": "rig-error"}})
    assert LIST in load_last_run(tmp_path).red
    assert changed(run({LIST: {"a": "failed"}})) == {"new_failures": ["a"]}


def test_a_shard_leaves_the_baseline_to_the_merge(run, tmp_path):
    run()
    failed = {LIST: {"a": "failed"}}
    run(failed, sizes(200), Scope(is_part=True), shard="shard 1 of 2")
    assert LIST in load_last_run(tmp_path).red
    merged = run(failed, sizes(200), limit=0)
    assert (changed(merged), growth(merged)) == ({"new_failures": ["a"]}, [1])


def test_other_problems_outlast_a_run_with_other_filters(run, tmp_path):
    run(problems=["no coverage"], scope=Scope(board=["host"]))
    run(scope=ONLY_LIST)
    assert load_last_run(tmp_path).other_problems == ["no coverage"]
    run()
    assert load_last_run(tmp_path).other_problems == []


def test_the_problems_of_a_few_suites_last_until_the_next_run(run, tmp_path):
    run(problems=["all skipped"], scope=ONLY_LIST)
    assert load_last_run(tmp_path).other_problems == ["all skipped"]
    run(scope=Scope(board=["host"]))
    assert load_last_run(tmp_path).other_problems == []


def test_refused_growth_is_a_problem_until_it_is_accepted(run, tmp_path):
    host = Scope(board=["host"])
    run()
    run(firmware=sizes(200), scope=host, limit=0)
    run(firmware=sizes(200), scope=host)
    assert "not accepted the sizes of host full" in load_last_run(tmp_path).other_problems[0]
    run(firmware=sizes(200), scope=host, limit=100)
    assert load_last_run(tmp_path).other_problems == []


def test_growth_names_the_symbols_that_grew(run):
    run(firmware=sizes(100, same=5, grows=10, shrinks=9))
    (change,) = run(firmware=sizes(130, same=5, grows=14, shrinks=1, new=34)).changes.sizes
    assert (change.growth, change.symbols) == (30, [("new", 34), ("grows", 4)])


@pytest.mark.parametrize("grown", [sizes(flash=109), sizes(ram=19)])
def test_refused_growth_stays_red_until_it_is_accepted(run, grown):
    run()
    assert growth(run(firmware=grown, limit=8)) == [1]
    run(firmware=grown, scope=ONLY_LIST)
    assert growth(run(firmware=grown, limit=8)) == [1]
    assert growth(run(firmware=grown, limit=9)) == []
    assert growth(run(firmware=grown, limit=0)) == []


def test_a_merge_does_not_accept_what_a_shard_refused(run):
    run()
    run(firmware=sizes(200), refused=[("host", "full")])
    assert growth(run(firmware=sizes(200), limit=0)) == [1]


def test_growth_stays_red_when_the_baseline_is_the_report_that_each_run_replaces(run, tmp_path):
    report = tmp_path / "report.json"
    for flash in (100, 200):
        report.write_text(older_report(flash=flash))
        assert growth(run(firmware=sizes(200), limit=0, baseline=tmp_path)) == [1]
    report.unlink()
    with pytest.raises(InputError, match="cannot read the baseline"):
        run(baseline=report)


def test_growth_that_cannot_be_checked_is_not_green(run):
    with pytest.raises(InputError, match="nothing to compare with"):
        run(limit=0)
    run(scope=Scope(board=["host"]))
    for _ in range(2):
        assert growth(run(firmware=sizes() | sizes(board="microbit"), limit=0)) == [3]
    assert growth(run(firmware={}, limit=0)) == [3]


def test_a_new_board_has_not_grown(run):
    run()
    assert growth(run(firmware=sizes() | sizes(board="new"), limit=0)) == []


def test_an_older_report_is_a_baseline_and_a_last_run(run, tmp_path):
    (tmp_path / "report.json").write_text(older_report("failed"))
    assert load_last_run(tmp_path).red == {LIST: ["a"]}
    (tmp_path / "report.json").rename(tmp_path / "old.json")
    for baseline in (None, tmp_path / "old.json"):
        outcome = run(firmware=sizes(101, new=1), baseline=baseline)
        assert changed(outcome) == {"fixes": ["a"]}
        assert [(change.growth, change.symbols) for change in outcome.changes.sizes] == [(1, None)]


@pytest.mark.parametrize(
    "text",
    [None, "", "[]", "{}", older_report("won"), older_report(flash="1"), '{"format": 2}'],
)
def test_a_bad_baseline_is_wrong_input(tmp_path, text):
    if text is not None:
        (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=r"baseline .*bad\.json"):
        Comparison(tmp_path, None, tmp_path / "bad.json", None)


def test_a_damaged_record_is_no_last_run(tmp_path):
    (tmp_path / FILE).write_text('{"format": 1, "baseline": [1]}')
    assert load_last_run(tmp_path) is None
