"""Images that come through the debug port get the verdicts of those that come over the UART."""

import struct

import pytest

from hil.link.board import RigError
from hil.link.session import Request, Session
from qemu.direct import find_upload
from qemu.emulators import fastest_board

SUITE = f"""
(def-test passes (fail-unless-equal (strlen "{"x" * 2500}") 2500))
(def-test fails (fail-unless-equal (+ 1 1) 3))
(def-error-test expects "boom" (panic "boom"))
(def (spin) (spin))
(def-test endless (spin))
(def-test sleeps (set start (clock)) (sleep 5000) (fail-unless (<= 5000 (- (clock) start))))
(def-test oversleeps (sleep 9000000) (fail-unless t))
(def-test last (fail-unless t))
"""
RED = {"fails", "endless", "oversleeps"}


@pytest.fixture
def requests(monkeypatch):
    sent, ask = [], Session.ask

    def record_and_ask(session, request, *rest):
        sent.append(request)
        return ask(session, request, *rest)

    monkeypatch.setattr(Session, "ask", record_and_ask)
    return sent


@pytest.mark.parametrize("board", ["aplicom", "microbit", "netduinoplus2", "lm3s6965evb"])
def test_the_verdicts_are_those_of_the_serial_link(bench_for, board, requests):
    bench = bench_for(board)
    direct = bench.run(SUITE, fastest_board(bench.firmware), seconds=0.5)
    assert {case for case, result in direct.items() if result.status != "passed"} == RED
    assert Request.DATA not in requests
    serial = bench.run(SUITE, seconds=0.5)
    assert Request.DATA in requests
    for case, result in serial.items():
        assert (direct[case].status, direct[case].reason) == (result.status, result.reason)


def test_bursts_bring_a_large_image_to_linux_whole(bench_for):
    bench = bench_for("powerpc")
    text = "".join(map(str, range(5000)))
    source = f"""(def-output-test whole "{text}\\n" (pr "{text}"))
                 (def-output-test other "{text}\\n" (pr "{text[:-1]}0"))"""
    found = bench.run(source, fastest_board(bench.firmware))
    assert (found["whole"].status, found["other"].status) == ("passed", "failed")


def test_an_image_that_is_not_placed_is_never_green(bench_for, monkeypatch):
    """The last image is still in the board's memory, and it passes."""
    bench = bench_for("mps2-an385")
    board = fastest_board(bench.firmware)
    place, calls = board.place, []

    def place_only_once(*arguments):
        if not calls:
            calls.append(place(*arguments))

    monkeypatch.setattr(board, "place", place_only_once)
    found = bench.run("(def-test a (fail-unless t)) (def-test b (fail-unless nil))", board)
    assert (found["a"].status, found["b"].status) == ("passed", "rig-error")


def test_a_killed_emulator_is_the_rigs_fault_and_hides_no_other_case(bench_for, monkeypatch):
    bench = bench_for("mps2-an385")
    board = fastest_board(bench.firmware)
    place = board.place

    def kill_once(*arguments):
        monkeypatch.undo()
        board.process.kill()
        board.process.wait()
        place(*arguments)

    monkeypatch.setattr(board, "place", kill_once)
    found = bench.run("(def-test a (fail-unless t)) (def-test b (fail-unless t))", board)
    assert (found["a"].status, found["b"].status) == ("rig-error", "passed")


def test_the_upload_is_found_only_by_all_of_its_marks():
    def find(*words):
        return find_upload(struct.pack(f"<{len(words)}I", *words), 0x1000, 800, 60)

    # The agent's own copy of the arena, and its sizes with a stack of 0, come before and after.
    found = find(0x1010, 800, 60, 0, 0x1010, 800, 0x1330, 0, 60, 0, 60, 0)
    assert (found.arena, found.received) == (0x1010, 0x1000 - 3 * 4)
    for words in [(0x1010, 800, 61, 0), (0x1010, 804, 60, 0), (0x10, 800, 60, 0)]:
        with pytest.raises(RigError, match="no upload"):
            find(*words)
