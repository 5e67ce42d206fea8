"""Units that go wrong during a run. docs/rig-faults.md numbers the faults."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from hil.link import frame
from hil.link.session import Record, Request
from hil.rig.flasher import BoardFacts
from hil.rig.locks import OFFLINE, RESERVED
from hil.run.results import Result, Status
from qemu.conftest import Bench
from qemu.relay import by_frame
from qemu.virtual.campaign import CampaignTotals, campaign
from qemu.virtual.conftest import RIGHT, SUITE, UNTESTED, at_start, halt
from qemu.virtual.standin import debug_port

COUNT_DOWN = "(def (spin n) (if n (spin (- n 1)) t))"


def attempts_of(result):
    return [(attempt["unit"][-1], attempt["status"]) for attempt in result.attempts]


def test_fault_1_a_port_that_comes_back_under_another_name_is_found(one):
    unit, taken = one.units[0], []
    old_name = os.readlink(unit.console)
    at_start(unit, {2}, lambda: unit.unplug(2))

    def take_the_old_name():
        while not unit.console.exists() and not os.path.exists(old_name):
            taken.extend(os.openpty())

    assert one.run(tick=take_the_old_name) == RIGHT
    assert attempts_of(one.results[1]) == [("1", "rig-error"), ("1", "failed")]
    assert taken
    assert os.readlink(unit.console) != old_name


def test_fault_13_recovery_goes_from_reset_to_power_cycle(one):
    at_start(one.units[0], {2}, lambda: (halt(one.units[0]), one.fault("wedged")))
    assert one.run() == RIGHT
    assert one.actions() == ["flash", "reset", "off", "on"]
    assert one.health[0].events[-1] == "recovered by power cycle"


def test_fault_13_a_unit_that_lost_its_flash_is_reflashed(one):
    at_start(one.units[0], {2}, lambda: os.kill(one.units[0].machine.process.pid, signal.SIGKILL))
    assert one.run() == RIGHT
    assert one.actions() == ["flash", "reset", "off", "on", "flash"]


def test_fault_13_a_dead_unit_goes_offline_and_its_twin_takes_over(twins):
    doomed = []

    def kill_the_first(index):
        if not doomed:
            doomed.append(index)
            halt(twins.units[index])
            twins.fault("dead", index)
            twins.units[index].to_host = lambda _: b""

    for index, unit in enumerate(twins.units):
        at_start(unit, {2}, lambda index=index: kill_the_first(index))
    assert twins.run() == RIGHT
    dead, twin = str(doomed[0] + 1), str(2 - doomed[0])
    assert attempts_of(twins.results[1]) == [(dead, "rig-error"), (twin, "failed")]
    (mark,) = twins.lab().locks.marks(twins.rig.units[doomed[0]])
    assert (mark.kind, "libusb transfer timed out" in mark.reason) == (OFFLINE, True)

    calls = len(twins.calls())
    assert twins.run(only=doomed[0]) == UNTESTED
    assert "offline" in twins.results[0].reason
    assert len(twins.calls()) == calls


def test_fault_13_a_switch_that_does_not_cut_the_power_is_found_out(one):
    ends = []

    def lose_two_ends(message):
        if message.type == Record.END and message.nonce not in ends:
            ends.append(message.nonce)
        if message.type == Record.END and message.nonce in ends[:2]:
            return b""
        return frame.encode(message)

    one.fault("power-stays-on")
    one.units[0].to_host = by_frame(lose_two_ends)
    assert one.run() == RIGHT
    assert "the power switch did not restart the board" in one.health[0].events[-2]


def test_one_case_that_defeats_every_remedy_does_not_cost_the_unit(one):
    at_start(one.units[0], {1, 2, 3, 4}, lambda: halt(one.units[0]))
    assert one.run() == RIGHT | {"first": "rig-error"}
    assert len(one.results[0].attempts) == 4
    assert not one.health[0].trouble


def test_fault_17_a_reboot_before_the_program_starts_is_the_rigs(one):
    loads = []

    def reboot(message):
        if message.type == Request.LOAD and not loads:
            loads.append(message)
            with debug_port(one.units[0].folder) as port:
                port.restart()
        return frame.encode(message)

    one.units[0].to_board = by_frame(reboot)
    assert one.run() == RIGHT
    assert attempts_of(one.results[0]) == [("1", "rig-error"), ("1", "passed")]


@pytest.mark.parametrize("seen", ["error", "reboot"])
def test_fault_24_what_went_wrong_before_the_line_failed_is_not_forgotten(one, seen):
    nonces = []

    def spoil(message):
        if message.type == Record.ACCEPTED and message.nonce not in nonces:
            nonces.append(message.nonce)
        turn = nonces.index(message.nonce) if message.nonce in nonces else -1
        if turn == 0 and message.type == Record.END:
            record = (Record.ERROR, b"\1\0") if seen == "error" else (Record.STRANGER, b"")
            return frame.encode(
                frame.Message(record[0], message.nonce, message.sequence, record[1])
            )
        is_cut = message.type == Record.IGNORED or (seen == "reboot" and turn == 1)
        return b"" if is_cut and turn >= 0 else frame.encode(message)

    one.units[0].to_host = by_frame(spoil)
    assert one.run() == RIGHT | {"first": "flaky"}
    assert [attempt["status"] for attempt in one.results[0].attempts] == [
        "failed",
        "rig-error",
        "passed",
    ]


def test_fault_19_the_runs_deadline_ends_it_with_every_case_accounted_for(one):
    one.run()
    endless = one.job("(def (spin) (spin)) (def-test endless (spin))" + SUITE, seconds=1e6)
    assert one.run(endless, run=3) == UNTESTED | {"endless": "rig-error"}
    assert one.results[0].reason == "not run: the time for this run is over"
    assert one.lab().locks.marks(one.rig.units[0]) == []


def test_fault_21_junk_in_flash_and_ram_changes_nothing(one):
    with debug_port(one.units[0].folder) as port:
        port.write(8, b"\xa5" * (256 * 1024 - 8))
        port.write(0x20000000, b"\x5a" * 65536)
    assert one.run() == RIGHT


def test_fault_22_a_wrong_baud_rate_is_told_from_silence(one):
    one.units[0].to_host = lambda data: bytes(byte ^ 0x55 for byte in data)
    assert one.run(boot=0.6) == UNTESTED
    assert "bytes but no frames" in one.results[0].reason


@pytest.mark.parametrize(("retries", "verdict"), [(0, "failed"), (1, "flaky")])
def test_fault_24_a_failure_is_not_retried_unasked_and_never_turns_green(twins, retries, verdict):
    spoiled = []

    def fail_once(message):
        if message.type == Record.END and spoiled in ([], [message.nonce]):
            spoiled[:] = [message.nonce]
            message = frame.Message(
                message.type, message.nonce, message.sequence, b"\1" + message.body[1:]
            )
        return frame.encode(message)

    for unit in twins.units:
        unit.to_host = by_frame(fail_once)
    assert twins.run(retries=retries) == RIGHT | {"first": verdict}
    assert [attempt["status"] for attempt in twins.results[0].attempts] == ["failed", "passed"][
        : retries + 1
    ]
    assert twins.results[0].unit == twins.results[0].attempts[0]["unit"] != ""
    assert len(twins.results[1].attempts) == retries + 1


def test_fault_25_a_starved_emulator_fails_no_timed_case(one):
    pid = one.units[0].machine.process.pid

    def starve():
        for _ in range(3):
            os.kill(pid, signal.SIGSTOP)
            time.sleep(0.4)
            os.kill(pid, signal.SIGCONT)

    def at_first_heartbeat(message):
        if message.type == Record.HEARTBEAT and not starvers:
            starvers.append(threading.Thread(target=starve))
            starvers[0].start()
        return frame.encode(message)

    starvers = []
    one.units[0].to_host = by_frame(at_first_heartbeat)
    timed = one.job(COUNT_DOWN + "(def-test timed (fail-unless (spin 150000)))", seconds=1)
    assert one.run(timed, silence=15) == {"timed": "passed"}
    starvers[0].join()


def other_process(harness, code):
    """Starts Python with this harness's `locks` and `unit`, and waits for its first line."""
    start = "from pathlib import Path; from hil.rig.rig_file import read_rig; import time\n"
    start += "from hil.rig.locks import UnitLocks; from hil.rig.processes import Commands\n"
    start += f"rig = read_rig(Path({str(harness.rig.path)!r})); unit = rig.units[0]\n"
    start += "with UnitLocks(rig.state).hold(unit, 1) as lock:\n print(flush=True)\n "
    process = subprocess.Popen([sys.executable, "-c", start + code], stdout=subprocess.PIPE)
    assert process.stdout.readline()
    return process


def test_fault_7_a_held_unit_is_left_alone_and_its_holder_is_named(one):
    with other_process(one, "time.sleep(60)") as holder:
        assert one.run(lock=0.5) == UNTESTED
        holder.kill()
    assert f"(pid {holder.pid}) for" in one.results[0].reason
    assert one.calls() == []


def test_faults_7_and_8_a_killed_jobs_lock_lasts_as_long_as_its_flasher_and_no_longer(one):
    marks = one.folder / "flashing", one.folder / "flashed"
    flasher = [
        "sh",
        "-c",
        f"touch {marks[0]}; sleep 2; test -e {one.virtual.folder}/calls || touch {marks[1]}",
    ]
    with other_process(one, f"Commands(Path(), 60, locks=[lock]).run({flasher!r})") as holder:
        while not marks[0].exists():
            time.sleep(0.01)
        holder.kill()
    assert one.run(boot=0.3) == RIGHT
    assert marks[1].exists()


def test_a_reserved_unit_is_left_to_its_person_until_the_time_is_up(one):
    locks, unit = one.lab().locks, one.rig.units[0]
    locks.mark(unit, RESERVED, "probing", 600)
    assert one.run() == UNTESTED
    assert "probing" in one.results[0].reason
    locks.check_free(unit, in_person=True)
    locks.mark(unit, RESERVED, "probing", 0.001)
    assert one.run() == RIGHT


@pytest.mark.parametrize("attempts", [14, pytest.param(300, marks=pytest.mark.long)])
def test_a_campaign_gives_no_wrong_verdict(attempts):
    board, facts = "lm3s6965evb", BoardFacts((), (), False)
    hhc = Path("compiler/hhc").absolute()
    tally = campaign(hhc, Bench.load(board), Bench.load("host"), {board: facts}, attempts, 1, print)
    assert tally.is_sound, tally
    assert tally.attempts >= attempts
    assert len(tally.faults) >= 12


@pytest.mark.parametrize(
    ("case", "status"), [("bad-a", "passed"), ("good-a", "failed"), ("good-a", "flaky")]
)
def test_the_campaign_notices_a_wrong_verdict(case, status):
    tally = CampaignTotals()
    for name, verdict in (("good-b", "passed"), ("bad-b", "failed"), (case, status)):
        assert tally.is_sound == (name == case)
        tally.add(Result("", "", "", "", name, Status(verdict)))
    assert not tally.is_sound
