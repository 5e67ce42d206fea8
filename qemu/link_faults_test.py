"""How serial rigs fail, against the real firmware under QEMU. docs/rig-faults.md lists them."""

import io
import itertools
import random
import time
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from hil.link import frame
from hil.link.session import LinkTimeouts, Record, Request
from hil.run.junit import write_junit
from hil.run.results import Status, exit_status
from qemu.relay import RelayedBoard, by_frame
from support.exit_status import ExitStatus

NUMBERS = "".join(f"{number}," for number in range(120))
SUITE = f"""
(def (count n) (if (< n 120) (do (print n ",") (count (+ n 1)))))
(def-test first (fail-unless-equal (sort '(3 1 2) <) '(1 2 3)))
(def-test wrong (fail-unless-equal (+ 1 1) 3))
(def-output-test talks "{NUMBERS}" (count 0))
(def-test last (fail-unless t))
"""
RIGHT = {"first": "passed", "wrong": "failed", "talks": "passed", "last": "passed"}
SHORT_TIMEOUTS = LinkTimeouts(silence=2)


@pytest.fixture
def bench(bench_for):
    return bench_for("microbit")


def verdicts(results):
    return {name: result.status for name, result in results.items()}


def for_a_while(seconds, change):
    """Applies `change` from the first burst on, for this long."""
    start = None

    def apply(data):
        nonlocal start
        if data and not start:
            start = time.monotonic()
        return change(data) if start and time.monotonic() < start + seconds else data

    return apply


def at_start_of(case_numbers, action):
    """Acts in place of passing on the request that starts these attempts, counted from 1."""
    started = []

    def rewrite(message):
        if message.type == Request.NEXT and message.nonce not in started:
            started.append(message.nonce)
            if len(started) in case_numbers:
                action()
                return b""
        return frame.encode(message)

    return by_frame(rewrite)


def test_a_clean_line_gives_the_right_results(bench):
    assert verdicts(bench.run(SUITE, RelayedBoard(bench.board))) == RIGHT


def test_first_bytes_lost(bench):
    lose = [for_a_while(0.3, lambda _: b"") for _ in range(2)]
    assert verdicts(bench.run(SUITE, RelayedBoard(bench.board, *lose))) == RIGHT


def test_old_output_is_not_graded(bench):
    transcript = io.BytesIO()
    assert bench.run("(def-test a (fail-unless t))", log=transcript)["a"].status is Status.PASSED
    failing = "(def-test a (fail-unless nil))"

    def replay_first(data):
        return transcript.getvalue() + data if data else b""

    replaying = RelayedBoard(
        bench.board, to_host=by_frame(lambda message: replay_first(frame.encode(message)))
    )
    assert bench.run(failing, replaying)["a"].status is Status.FAILED

    only_replay = RelayedBoard(
        bench.board, to_host=lambda data: transcript.getvalue() if data else b""
    )
    result = bench.run(failing, only_replay, timeouts=SHORT_TIMEOUTS)["a"]
    assert result.status is Status.RIG_ERROR
    assert "frames but no reply" in result.reason


def test_boot_noise_is_logged_and_passed_over(bench, tmp_path):
    noise, log = b"\x00\xff\x94\x1b[2J\xff", io.BytesIO()
    noisy = RelayedBoard(
        bench.board, to_host=by_frame(lambda message: noise + frame.encode(message))
    )
    results = bench.run(SUITE + r'(def-test rude (panic "\0\xff\x94\33[2J<&"))', noisy, log=log)
    assert verdicts(results) == RIGHT | {"rude": "failed"}
    assert log.getvalue().startswith(noise)
    write_junit(results.values(), tmp_path / "junit.xml")
    failure = ElementTree.parse(tmp_path / "junit.xml").find(".//*[@name='rude']/failure")
    assert failure.get("message") == r"\x00\xff\x94\x1b[2J<&"


def test_a_board_that_overruns_past_32_bytes(bench):
    sizes = []

    def overrun(message):
        sizes.append(len(frame.encode(message)))
        return frame.encode(message)[:32]

    assert verdicts(bench.run(SUITE, RelayedBoard(bench.board, by_frame(overrun)))) == RIGHT
    assert max(sizes) == 32


def test_an_upload_damaged_behind_good_frames_does_not_run(bench):
    def damage(message):
        if message.type == Request.DATA and message.sequence == 2:
            message = replace(message, body=message.body[:-1] + bytes([message.body[-1] ^ 1]))
        return frame.encode(message)

    damaging = RelayedBoard(bench.board, by_frame(damage))
    result = bench.run("(def-test a (fail-unless t))", damaging)["a"]
    assert (result.status, "corrupt" in result.reason) == (Status.RIG_ERROR, True)


def test_records_lost_damaged_spliced_and_doubled(bench):
    faults = itertools.cycle(
        [
            lambda _: b"",
            lambda data: data[:9] + bytes([data[9] ^ 4]) + data[10:],
            lambda data: data[:9] + b"log text\n" + data[9:],
            lambda data: data + data,
        ]
    )

    def spoil(message):
        uploading = message.type == Record.ACCEPTED
        return frame.encode(message) if uploading else next(faults)(frame.encode(message))

    quick = LinkTimeouts(first_resend=0.02, longest_resend=0.05)
    spoiling = RelayedBoard(bench.board, to_host=by_frame(spoil))
    assert verdicts(bench.run(SUITE, spoiling, timeouts=quick)) == RIGHT


def test_random_damage_in_both_directions(bench):
    def damage(seed):
        rng = random.Random(seed)
        return lambda data: b"".join(
            bytes([byte]) if rng.random() > 0.004 else rng.choice([b"", rng.randbytes(1)])
            for byte in data
        )

    assert verdicts(bench.run(SUITE, RelayedBoard(bench.board, damage(1), damage(2)))) == RIGHT


@pytest.mark.parametrize(("attempts", "verdict"), [({3}, "flaky"), ({3, 4}, "failed")])
def test_a_reboot_in_mid_case_is_never_hidden(bench, attempts, verdict):
    reset = at_start_of(attempts, lambda: bench.monitor("system_reset", "RESET"))
    results = bench.run(SUITE, RelayedBoard(bench.board, reset))
    assert verdicts(results) == RIGHT | {"talks": verdict}
    assert "rebooted" in results["talks"].reason
    assert exit_status([results["talks"]]) is ExitStatus.FAILED


@pytest.mark.parametrize(
    ("line", "silence", "heard"),
    [(lambda _: b"", 0.3, "no bytes"), (lambda data: b"?" * len(data), 2, "bytes but no frames")],
)
def test_a_silent_or_garbled_board_passes_nothing(bench, line, silence, heard):
    garbled = RelayedBoard(
        bench.board, to_host=by_frame(lambda message: line(frame.encode(message)))
    )
    results = bench.run(SUITE, garbled, timeouts=LinkTimeouts(silence=silence))
    assert verdicts(results) == dict.fromkeys(RIGHT, "rig-error")
    assert heard in results["first"].reason
    assert results["last"].reason.startswith("not run")
    assert exit_status(results.values()) is ExitStatus.UNTESTED


@pytest.mark.parametrize(("lost", "case"), [(Record.ERROR, "wrong"), (Record.END, "first")])
def test_a_record_that_never_arrives_is_a_rig_error_and_no_verdict(bench, lost, case):
    victims = []

    def swallow(message):
        if message.type == lost and not victims:
            victims.append(message.nonce)
        return b"" if message.type == lost and message.nonce in victims else frame.encode(message)

    deaf = RelayedBoard(bench.board, to_host=by_frame(swallow))
    assert verdicts(bench.run(SUITE, deaf, timeouts=SHORT_TIMEOUTS)) == RIGHT | {case: "rig-error"}


def test_a_board_that_stops_costs_only_its_case(bench):
    pause = at_start_of({3}, lambda: bench.monitor("stop", "STOP"))
    results = bench.run(SUITE, RelayedBoard(bench.board, pause), timeouts=SHORT_TIMEOUTS)
    assert verdicts(results) == RIGHT | {"talks": "rig-error"}


def test_an_endless_trickle_ends_at_the_deadline(bench):
    trickle = RelayedBoard(bench.board, to_host=lambda _: b"x")
    result = bench.run("(def-test a (fail-unless t))", trickle, timeouts=SHORT_TIMEOUTS)["a"]
    assert (result.status, "bytes but no frames" in result.reason) == (Status.RIG_ERROR, True)


def test_the_deadline_of_the_whole_run_bounds_a_lively_board(bench):
    source = "(def (spin) (spin)) (def-test a (spin)) (def-test b (fail-unless t))"
    results = bench.run(source, seconds=1e9, deadline=time.monotonic() + 1)
    assert verdicts(results) == {"a": "rig-error", "b": "rig-error"}
    assert "time for this run is over" in results["a"].reason


def test_stray_input_and_echo_are_ignored(bench):
    echoes = []

    def remember(message):
        echoes.append(frame.encode(message))
        return echoes[-1]

    def intrude(message):
        stray = b"AT+GCAP\r\n" + b"".join(echoes)
        echoes.clear()
        return stray + frame.encode(message)

    intruded = RelayedBoard(bench.board, by_frame(intrude), by_frame(remember))
    assert verdicts(bench.run(SUITE, intruded)) == RIGHT


def test_unknown_records_and_longer_known_ones_are_passed_over(bench):
    def modernise(message):
        if message.type == Record.HEARTBEAT:
            seen.append(message)
            message = replace(message, type=0xF7)
        elif message.type != Record.OUTPUT:
            message = replace(message, body=message.body + b"new field")
        return frame.encode(message)

    seen = []
    slow = "(def (spin n) (if n (spin (- n 1)) t)) (def-test slow (fail-unless (spin 300000)))"
    results = bench.run(SUITE + slow, RelayedBoard(bench.board, to_host=by_frame(modernise)))
    assert verdicts(results) == RIGHT | {"slow": "passed"}
    assert seen


def test_the_board_answers_a_request_that_it_does_not_know(bench):
    def rename(message):
        return frame.encode(
            replace(message, type=0x77) if message.type == Request.LOAD else message
        )

    result = bench.run("(def-test a (fail-unless t))", RelayedBoard(bench.board, by_frame(rename)))
    assert result["a"].reason == "the board ignored a load request"
