"""GoogleTest suites get the verdicts that plain GoogleTest gives them, on Linux and bare metal."""

import re
import time
from pathlib import Path

import pytest

from hil.link import frame
from hil.link.board import RigError
from hil.link.firmware import Firmware
from hil.link.session import LinkTimeouts, Record
from hil.run.attempt import RunLimits
from hil.run.cc_cases import OUTSIDE, CcSuiteRun, named_case
from hil.run.suite import Place
from qemu.emulators import serial_board
from qemu.relay import RelayedBoard, by_frame
from support.errors import InputError

HERE = Path("tests/google_test")
SCENARIOS = re.findall(r"X\((\w+)\)", (HERE / "samples/scenarios.inc").read_text())
BARE_METAL = "mps2-an385"
on_bare_metal = pytest.mark.parametrize("board_name", [BARE_METAL])


@pytest.fixture(params=["host", BARE_METAL])
def board_name(request):
    return request.param


@pytest.fixture
def board_for(board_name, monkeypatch):
    """Returns a function that makes a board from the name of a suite or a scenario."""

    def make(name):
        options = []
        if name in SCENARIOS:
            number, name = SCENARIOS.index(name), "scenarios"
            monkeypatch.setenv("SCENARIO", str(number))
            options = ["-device", f"loader,addr=0x21000000,data={number},data-len=4"]
        return serial_board(Firmware.load(HERE / f"{name}-{board_name}.json"), options)

    return make


def run(board, *wanted, seconds=30, **limits):
    """Runs the suite, and returns its results by case. Cases of other scenarios are left out."""
    with board:
        results = CcSuiteRun("suite", board, RunLimits(seconds=seconds, **limits), wanted).run()
    assert len({result.case for result in results}) == len(results)
    return {result.case: result for result in results if "own filter" not in result.reason}


def check(results, expected):
    """Compares results with `expected`, which maps each case to "STATUS" or "STATUS: PATTERN".

    The pattern must match the result's reason.
    """
    assert {name: result.status for name, result in results.items()} == {
        name: text.partition(":")[0] for name, text in expected.items()
    }
    for name, text in expected.items():
        assert re.search(text.partition(": ")[2], results[name].reason, re.DOTALL), results[name]


def test_c_assembler_and_numbers(board_for):
    passing = ["Crc8.CheckValue", "Assembler.Runs", "Some/Scale.IsPositive/0"]
    passing += ["C.Idioms", "C.Mathematics", "C.OwnSection", "C.Formats"]
    passing += ["Sht3x.CrcOfTheDatasheet", "Sht3x.Converts", "Sht3x.RefusesBadCrc"]
    failing = {
        "C.Asserts": "failed: crashed.*number > 0",
        "Shows.Wide": "failed: 5000000000.*5000000001",
        "Shows.Near": r"failed: 0\.75.*1\.5.*2\.25",
        "Shows.Float": r"failed: 0\.5.*0\.75",
        "Shows.Streamed": r"failed: supply is 3\.25 V",
    }
    check(run(board_for("languages")), dict.fromkeys(passing, "passed") | failing)


def test_a_green_suite_has_only_its_cases(board_for):
    results = run(board_for("Green"))
    passing = [f"Green.{case}" for case in ("SetsState", "SeesState", "Prints", "Throws", "Mocks")]
    passing += ["GreenShared.First", "GreenShared.Second", "A/GreenNamed.Is/Seven"]
    passing += ["GreenTyped/0.IsZero", "GreenTyped/1.IsZero", "Of/GreenPattern/0.IsZero"]
    skips = {"Green.Skips": "skipped: ^not today$", "Green.DISABLED_Rests": "skipped: disabled"}
    check(results, dict.fromkeys(passing, "passed") | skips)


def test_each_way_to_fail_fails_only_its_own_case(board_for, board_name):
    results = run(board_for("Red"), seconds=1 if board_name == BARE_METAL else 3)
    check(
        results,
        {
            "Red.Fails": "failed: <why>",
            "Red.FailsOften": "failed: 9$",
            "Red.FailsThenSkips": "failed: first",
            "Red.Throws": "failed: no such sensor",
            "Red.MissesACall": "failed: never called",
            "Red.Aborts": "failed: crashed.*[Aa]bort.*it printed: last words$",
            "Red.ExitsWell": "failed: exited with status 0",
            "Red.ExitsAtOnce": "failed: exited with status 0",
            "Red.IsKilled": "failed: signal 9",
            "Red.ReadsNull": "failed: null pointer|Segmentation",
            "Red.WritesAConstant": "failed: write to a constant|Segmentation",
            "Red.DividesByZero": "failed: division by zero|Floating point",
            "Red.DividesWideByZero": "failed: division by zero|Floating point",
            "Red.Overflows": "failed: stack overflow",
            "Red.Hangs": "failed: still running after",
            "Red.StillRuns": "passed",
        },
    )
    assert "SpinForEver" in results["Red.Hangs"].backtrace[0]
    assert "Red_Aborts_Test" in results["Red.Aborts"].backtrace[0]
    missed = results["Red.MissesACall"]
    assert missed.reason.startswith(f"{HERE}/samples/scenarios_test.cpp:{missed.line}: ")


PLAIN = "Plain.Case"
OUTCOMES = {
    "own-main": {"Pool.Lends": "passed", OUTSIDE: "failed: not returned.*environment's TearDown"},
    "constructor": {OUTSIDE: "failed: crashed.*static constructor"},
    "library-main": {OUTSIDE: "failed: status 7"},
    "NeverRuns": {OUTSIDE: "failed: status 0 and never ran the tests"},
    "ReturnsThree": {PLAIN: "passed", OUTSIDE: "failed: status 3"},
    "DestructorCrashes": {PLAIN: "passed", OUTSIDE: "failed: crashed.*static destructor"},
    "LeaksAMock": {PLAIN: "passed", OUTSIDE: "failed: 1 leaked mock"},
    "Repeats": {PLAIN: "failed: second time"},
    "RepeatsNever": {PLAIN: "failed: not run"},
    "IgnoresTheResult": {PLAIN: "failed: ignored"},
    "Listens": {PLAIN: "failed: audited"},
    "EnablesAll": {"EnablesAll.DISABLED_Case": "failed: enabled"},
    "EnvironmentFails": {PLAIN: "skipped", OUTSIDE: "failed: no device.*environment's SetUp"},
    "EnvironmentSkips": {PLAIN: "skipped: ^no device$"},
    "EnvironmentSkipsLate": {PLAIN: "passed"},
    "EnvironmentCrashes": {PLAIN: "failed: not run", OUTSIDE: "failed: environment's SetUp"},
    "Uninstantiated": {
        "GoogleTestVerification.UninstantiatedParameterizedTestSuite<Uninstantiated>": "failed"
    },
    "Fixtures": {
        "FixturesSetUpFails.Case": "skipped",
        "FixturesSetUpCrashes.Case": "failed: not run.*SetUpTestSuite",
        "FixturesTearDownFails.Case": "passed",
        "FixturesTearDownCrashes.Case": "passed",
        "Fixtures.StillRuns": "passed",
        OUTSIDE: "failed: no bus.*of FixturesSetUpCrashes.*left open.*of FixturesTearDownCrashes",
    },
    "Names": {
        "Names.*": "failed: crashed",
        "Names.a-b:c?": "passed",
        "Names.tab\tand\nline": "failed",
        f"Names.{'n' * 3000}": "passed",
        "Names.twin": "failed",
    },
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_the_whole_program_counts(board_for, name):
    check(run(board_for(name)), OUTCOMES[name])


def test_a_constructor_that_hangs_has_failed(board_for):
    results = run(board_for("ConstructorHangs"), seconds=0.5)
    check(results, {OUTSIDE: "failed: still running after 0.5 s, in a static constructor"})


def test_a_suite_with_no_cases_is_a_usage_error(board_for):
    with pytest.raises(InputError, match="no cases"):
        run(board_for("empty"))


def test_a_chosen_case_fails_as_it_did_in_the_whole_run(board_for):
    check(run(board_for("Order"), "Order.NeedsClean"), {"Order.NeedsClean": "failed: dirt"})
    assert run(board_for("own-main"), "Other.Case") == {}
    check(run(board_for("own-main"), "Pool.Lends"), OUTCOMES["own-main"])
    check(run(board_for("own-main"), OUTSIDE), {OUTSIDE: "failed: not returned"})


@pytest.mark.parametrize("board_name", ["host"])
def test_death_tests_and_threads(board_for):
    expected = {f"SystemDeathTest.{case}": "passed" for case in ("Dies", "DiesAfterExec")}
    expected["SystemDeathTest.Survives"] = "failed: failed to die"
    expected |= {"System.FailsInAThread": "failed: elsewhere", "System.StillRuns": "passed"}
    check(run(board_for("System")), expected)


SILENCES = {
    "System.HangsUninterrupted": "failed: hung or locked up",
    "System.LocksUp": "failed: Lockup",
    "System.Resets": "failed: rebooted",
    "System.StillRuns": "passed",
}


@on_bare_metal
def test_code_that_silences_the_board_has_failed(board_for):
    check(run(board_for("System"), seconds=3, timeouts=LinkTimeouts(silence=3)), SILENCES)


def killed_at(board, marker, times):
    """Kills the emulator the first few times that it sends `marker`, which may span records."""
    kills_left = times
    sent = bytearray()

    def pass_on(message):
        nonlocal kills_left
        if message.type == Record.OUTPUT:
            sent.extend(message.body)
        if marker in sent and kills_left > 0:
            kills_left -= 1
            sent.clear()
            board.process.kill()
        return frame.encode(message)

    return RelayedBoard(board, to_host=by_frame(pass_on))


@pytest.mark.parametrize("times", [1, 9])
def test_a_killed_emulator_is_the_rigs_fault(board_for, times):
    results = run(killed_at(board_for("Green"), b"SGreen.SeesState", times))
    statuses = {result.status for result in results.values()}
    assert "rig-error" in statuses
    assert not statuses & {"failed", "flaky"}


@on_bare_metal
def test_a_line_that_stays_dead_is_the_rigs_fault(board_for):
    is_cut = False

    def pass_on(message):
        nonlocal is_cut
        if is_cut:
            return b""
        if re.search(b"SPool.Lends", message.body):
            is_cut = True
        return frame.encode(message)

    board = RelayedBoard(board_for("own-main"), to_host=by_frame(pass_on))
    results = run(board, seconds=1.5, timeouts=LinkTimeouts(silence=1.5))
    assert {result.status for result in results.values()} == {"rig-error"}


@pytest.mark.parametrize("board_name", ["host"])
def test_hangs_that_use_up_the_time_are_not_the_rigs_fault(board_for):
    results = run(board_for("Red"), deadline=time.monotonic() + 3)
    last = results["Red.StillRuns"]
    assert (last.status, last.reason) == ("failed", "not run: crashes and hangs used up the time")


def run_as_a_rig_does(board, names, **limits):
    cases = [named_case(name, Place("", 0)) for name in names]
    suite, results = CcSuiteRun("suite", board, RunLimits(**limits)), {}
    with board:
        for case in cases:
            for _ in range(4):
                try:
                    results[case.name] = suite.run_case(case, cases)
                    break
                except RigError:
                    board.power_off()
    return results


@on_bare_metal
def test_on_a_rig_the_last_case_carries_a_failure_that_has_no_result(board_for):
    results = run_as_a_rig_does(board_for("own-main"), ["Pool.Lends"])
    check(results, {"Pool.Lends": "failed: outside the cases.*not returned"})
    results = run_as_a_rig_does(board_for("own-main"), ["Pool.Lends", OUTSIDE])
    check(results, OUTCOMES["own-main"])


@on_bare_metal
def test_a_rig_restarts_a_silenced_board_and_goes_on(board_for):
    board = board_for("System")
    check(run_as_a_rig_does(board, SILENCES, seconds=3, timeouts=LinkTimeouts(silence=3)), SILENCES)
