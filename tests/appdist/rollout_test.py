"""Staged roll-outs, to simulated units and to real field firmware."""

import socket
import time
from collections import Counter

import pytest

from appdist.admin import rollouts
from appdist.admin.assignments import assign
from appdist.admin.backup import back_up, restore
from appdist.admin.provisioning import Identity
from appdist.admin.registry import Scope
from appdist.web.page import page_of
from tests.appdist import wire
from tests.appdist.fleet import eventually, status_of

ALL = Scope(group="all")
STATUS = status_of("host")
QUICKLY = ["--group=all", "--soak-seconds=2"]


class Unit:
    """A simulated unit. It sends what the bootstrap and an application would, but fetches no image.

    The build "loops" becomes healthy and then crashes, and "fails" gives up its trial.
    """

    def __init__(self, crowd, identity):
        self.crowd, self.identity, self.status, self.build = crowd, identity, dict(STATUS), None

    def ask(self, format_number, payload):
        return self.client.exchange(self.client.next(format_number, payload))

    def begin(self, format_number, more):
        fleet = self.crowd.fleet
        self.client = wire.Client(fleet.server.port, self.identity, shared_socket=self.crowd.socket)
        return self.ask(format_number, self.status | more)

    def boot(self, failure):
        header, offer = self.begin(wire.BOOT, failure)
        is_new = header[wire.FORMAT] == wire.BOOT and offer[1] != self.status.get(3)
        if is_new:
            sql = (
                "SELECT application FROM builds, assignments WHERE builds.id = build AND offer = ?"
            )
            ((build,),) = self.crowd.fleet.registry.rows(sql, offer[1])
            self.crowd.reached[build] += 1
            if build == "fails":
                self.status[4] = offer[1]
                return self.boot({6: b"wrong-type"})
            self.status[3], self.build = offer[1], build
        self.begin(wire.START, {5: 1} if is_new else {})
        return self.ask(wire.HEALTHY, {})

    def step(self):
        if self.build is None:
            self.boot({})
        elif self.build == "loops":
            self.boot({6: b"wrong-type"})
        elif self.ask(wire.POLL, {})[0].get(wire.NOTICE):
            self.boot({})


class Crowd:
    def __init__(self, fleet, count):
        self.fleet, self.reached = fleet, Counter()
        self.socket = fleet.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        identities = [Identity(f"u{number}", "console") for number in range(count)]
        fleet.registry.enrol(identities, "host", STATUS[1].decode(), "all")
        image = fleet.image("any")
        for name in ("old", "good", "loops", "fails"):
            fleet.registry.register(name, [image], {})
        assign(fleet.registry, "old", ALL)
        self.units = [Unit(self, identity) for identity in identities]
        self.step()
        self.reached.clear()

    def step(self):
        for unit in self.units:
            unit.step()

    def run_until(self, condition):
        def step_and_check():
            self.step()
            return condition()

        eventually(step_and_check)

    def run_a_while(self):
        """Runs for longer than the soak time plus two of the server's roll-out checks."""
        end = time.monotonic() + 4.5
        self.run_until(lambda: time.monotonic() > end)

    def builds(self):
        return Counter(unit.build for unit in self.units)


def rollout(fleet):
    (only,) = rollouts.current(fleet.registry)
    return only


def test_a_crash_loop_reaches_only_the_first_stage_of_1000_units(fleet):
    crowd = Crowd(fleet, 1000)
    fleet.run("assign", "loops", "--stages=1,10,100", *QUICKLY)
    crowd.run_until(lambda: rollout(fleet).is_halted and crowd.builds() == {"old": 1000})
    crowd.run_a_while()
    assert 1 <= crowd.reached["loops"] <= 10
    assert "loops@1 to group all: HALTED at stage 1 of 3" in fleet.run("status", expect=1)
    assert "HALTED" in page_of(fleet.folder)
    assert "the server: halted the roll-out of loops@1" in fleet.run("history")
    assert "is assigned old@1" in fleet.run("rollback", "--group=all")
    assert "rolled back" in fleet.run("status")
    assert "known to fail" in fleet.run("assign", "loops", "--group=all", expect=2)


def test_a_good_build_goes_stage_by_stage_and_restarts_each_unit_once(fleet):
    crowd, seen = Crowd(fleet, 50), set()

    def record_and_check_done():
        seen.add(crowd.reached["good"])
        return rollout(fleet).state == "done"

    fleet.run("assign", "good", "--stages=1,2,10,100", *QUICKLY)
    crowd.run_until(record_and_check_done)
    assert [stage.units for stage in rollout(fleet).stages] == [1, 0, 4, 45]
    assert {1, 5, 50} <= seen
    assert crowd.reached == {"good": 50}
    fleet.enrol("later")
    assert fleet.unit("later")["assigned"] == "good@1"


def test_a_pause_holds_even_units_that_were_chosen_and_a_rollback_leaves_the_rest_alone(fleet):
    crowd = Crowd(fleet, 20)
    fleet.run("assign", "good", "--stages=20,100", *QUICKLY)
    eventually(lambda: rollout(fleet).stages[0].units == 4)
    fleet.run("pause", "--group=all")
    crowd.run_a_while()
    assert crowd.reached == {}
    fleet.run("resume", "--group=all")
    crowd.run_until(lambda: crowd.reached["good"] >= 4)
    fleet.run("rollback", "--group=all")
    crowd.run_until(lambda: crowd.builds() == {"old": 20})
    assert crowd.reached == {"good": 4, "old": 4}
    assert "no unfinished roll-out" in fleet.run("resume", "--group=all", expect=2)


def test_resuming_after_a_halt_tries_other_units_of_the_same_stage(fleet):
    crowd = Crowd(fleet, 20)
    fleet.run("assign", "fails", "--stages=5,100", *QUICKLY)
    crowd.run_until(lambda: rollout(fleet).is_halted)
    fleet.run("resume", "--group=all")
    crowd.run_until(lambda: rollout(fleet).is_halted)
    assert (crowd.reached, len(rollout(fleet).stages)) == ({"fails": 2}, 1)
    fleet.run("assign", "good", "--group=all")
    assert "roll-out" not in fleet.run("status")


@pytest.mark.parametrize("fault", ["falls silent", "keeps restarting"])
def test_a_unit_that_reports_no_failure_is_not_yet_healthy(fleet, fault):
    """The two faults imitate a unit that hangs, and a unit that its watchdog keeps resetting."""
    crowd = Crowd(fleet, 10)
    fleet.run("assign", "good", "--stages=10,100", *QUICKLY)
    crowd.run_until(lambda: crowd.reached)
    (first,) = (unit for unit in crowd.units if unit.build == "good")
    first.step = (lambda: None) if fault == "falls silent" else (lambda: first.boot({}))
    crowd.run_a_while()
    assert crowd.reached == {"good": 1}
    assert "0 of 1 healthy, 0 failed, 1 waiting" in fleet.run("status")


def test_a_restore_does_not_set_a_roll_out_going_again(fleet):
    Crowd(fleet, 10)
    fleet.run("assign", "fails", "--stages=10,100", *QUICKLY)
    back_up(fleet.registry, fleet.folder / "backup")
    fleet.run("rollback", "--group=all")
    restore(fleet.folder, fleet.folder / "backup")
    assert rollout(fleet).state == "paused"
    assert {unit["assigned"] for unit in fleet.registry.units()} == {"old@1"}


@pytest.mark.parametrize(
    "options",
    [
        "--stages=10,5,100",
        "--stages=1,10",
        "--stages=0,100",
        "--stages=1.5,100",
        "--halt-percent=5",
    ],
)
def test_a_plan_that_makes_no_sense_is_refused(fleet, options):
    Crowd(fleet, 1)
    assert "stages" in fleet.run("assign", "good", "--group=all", options, expect=2)
    assert fleet.unit("u0")["assigned"] == "old@1"


def test_field_firmware_that_crash_loops_halts_it_too(fleet):
    for serial in "abc":
        fleet.enrol(serial)
    fleet.release("old")
    for serial in "abc":
        fleet.power_on(serial)
        fleet.settles_on("old@1", serial)
    fleet.registry.register("new", [fleet.image("new", "host", "CRASHES_WHEN_HEALTHY")], {})
    fleet.run("assign", "new", "--group=all", "--stages=1,100")
    eventually(lambda: any(unit["instead_of"] for unit in fleet.registry.units()))
    assert rollout(fleet).is_halted
    assert sorted(unit["failures"] for unit in fleet.registry.units()) == [0, 0, 3]


def test_a_rollback_never_spreads_a_roll_out_that_was_replaced(fleet):
    crowd = Crowd(fleet, 20)

    def begin_a_slow_rollout():
        before = crowd.builds()["good"]
        fleet.run("assign", "good", "--group=all", "--stages=20,100")
        crowd.run_until(lambda: crowd.builds()["good"] == before + 4)
        crowd.run_a_while()

    begin_a_slow_rollout()
    fleet.run("resume", "--group=all")
    fleet.run("assign", "loops", "--group=all", "--stages=5,100")
    assert "is assigned old@1" in fleet.run("rollback", "--group=all")
    crowd.run_until(lambda: crowd.builds() == {"old": 20})
    assert "no other build has been healthy" in fleet.run("rollback", "--group=all", expect=2)

    begin_a_slow_rollout()
    fleet.run("assign", "loops@1", "--group=all")
    assert "is assigned old@1" in fleet.run("rollback", "--group=all")


def test_a_unit_that_joins_a_configured_group_is_said_to_lack_its_settings(fleet):
    fleet.enrol("first")
    fleet.enrol("second")
    fleet.run("move", "second", "--group=spare")
    fleet.run("configure", "1=5", "--group=all")
    assert "settings of second differ" in fleet.run("move", "second", "--group=all")
    fleet.run("configure", "1=5", "--group=all")
    assert "differ" not in fleet.run("move", "second", "--group=all")
