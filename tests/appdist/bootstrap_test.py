"""Field firmware on Linux, against the real server."""

import hashlib
import re
import time
from itertools import count

import pytest

from appdist.admin.assignments import assign, roll_back
from appdist.admin.registry import Scope
from appdist.builds.trial_start import TrialStart
from support.errors import InputError
from support.image_header import restamp
from tests.appdist import wire
from tests.appdist.fleet import SPARROWD, eventually, firmware_of

ALL = Scope(group="all")


def is_chunk(message):
    return wire.decode(message)[0].get(wire.FORMAT) == wire.CHUNK


def runs_again(fleet, name, since):
    eventually(lambda: any(fields[9] == name for fields in fleet.measurements()[since:]))


@pytest.fixture
def old(fleet):
    """Starts a unit that runs the application named "old"."""
    fleet.enrol()
    fleet.release("old")
    fleet.power_on()
    fleet.settles_on("old@1")
    eventually(fleet.measurements)


@pytest.mark.parametrize(("board", "kind"), [("host", "udp"), ("bluegiga", "tcp")])
def test_a_blank_unit_fetches_its_application_and_then_its_own_settings_and_queue(
    fleet, board, kind
):
    fleet.enrol(board=board, line=f"{kind} 127.0.0.1 {fleet.server.port}")
    fleet.registry.configure(Scope("u"), {1: b"mine"})
    fleet.registry.send(Scope("u"), 20, {1: 5})
    fleet.release("app", board)
    fleet.power_on(board=board)
    fleet.settles_on("app@1")
    fleet.registry.configure(Scope("u"), {1: b"changed"})
    eventually(lambda: fleet.measurements(17) == [{1: b"mine"}, {1: b"changed"}])
    assert fleet.measurements(20) == [{1: 5}]


@pytest.mark.parametrize("has_flash", [True, False])
def test_only_a_unit_with_no_flash_fetches_again_after_a_reset_or_for_a_rollback(fleet, has_flash):
    chunks = []
    store = fleet.folder / "store" if has_flash else None

    def record_chunks(message, _is_upward):
        chunks.append(is_chunk(message))
        return [message]

    with wire.Line(fleet.server.port, record_chunks) as line:
        fleet.enrol(port=line.port)
        fleet.release("old")
        process = fleet.power_on(store=store)
        fleet.settles_on("old@1")
        fleet.release("new")
        fleet.settles_on("new@1")
        process.kill()
        process.wait()
        chunks.clear()
        roll_back(fleet.registry, ALL)
        fleet.power_on(store=store)
        fleet.settles_on("old@1")
    assert any(chunks) != has_flash


def test_a_broken_link_leaves_the_old_one_running_and_the_fetch_resumes(fleet):
    offsets = []

    def intercept(message, is_upward):
        if is_upward and is_chunk(message) and fleet_has_new:
            nonce = wire.decode(message)[0][wire.NONCE]
            offsets.append(wire.unseal(identity.secret, b"U", nonce, message)[1][2])
            if offsets.count(3072) in range(1, 6) and offsets[-1] == 3072:
                return []
        return [message]

    fleet_has_new = False
    with wire.Line(fleet.server.port, intercept) as line:
        identity = fleet.enrol(port=line.port)
        fleet.release("old")
        fleet.power_on(output=fleet.enter_context((fleet.folder / "console").open("wb")))
        fleet.settles_on("old@1")
        fleet_has_new = True
        fleet.release("new")
        fleet.settles_on("new@1")
    started = re.findall(rb"started (\w+)", (fleet.folder / "console").read_bytes())
    assert offsets == sorted(offsets)
    assert offsets.count(3072) == 6
    assert started == [b"old", b"old", b"new"]


@pytest.mark.parametrize(
    ("define", "failure"),
    [("CRASHES", "wrong-type "), ("HANGS", "never-healthy "), ("NEVER_HEALTHY", "never-healthy ")],
)
def test_the_old_one_returns_if_the_new_does_not_become_healthy(fleet, old, define, failure):
    fleet.release("new", "host", define, trial_seconds=1)
    eventually(lambda: fleet.unit()["has_failed"])
    fleet.settles_on("old@1")
    assert fleet.unit()["failure"].startswith(failure)
    fleet.release("mended")
    fleet.settles_on("mended@1")


def test_the_old_one_returns_if_the_new_is_healthy_and_then_keeps_crashing(fleet, old):
    fleet.release("new", "host", "CRASHES_WHEN_HEALTHY")
    eventually(lambda: fleet.unit()["instead_of"] == "new@1")
    fleet.settles_on("old@1")
    assert (fleet.unit()["failures"], fleet.unit()["crashes_in_a_row"]) == (3, 0)
    with pytest.raises(InputError, match="known to fail"):
        assign(fleet.registry, "new", ALL)
    fleet.release("mended")
    fleet.settles_on("mended@1")
    assert roll_back(fleet.registry, ALL) == "old@1"


def test_an_image_that_is_not_the_one_offered_is_refused(fleet, old):
    fleet.registry.register("new", [fleet.image("new")], {})
    fleet.registry.rows("UPDATE images SET bytes = ? WHERE build = 2", fleet.image("bad").data)
    assign(fleet.registry, "new", ALL)
    runs_again(fleet, b"old", 1)
    assert fleet.unit()["failure"] == "forged-image"
    assert {fields[9] for fields in fleet.measurements()} == {b"old"}


def test_an_image_for_another_version_is_refused_even_from_the_server(fleet, old):
    image = fleet.image("new")
    data = restamp(image.data, (3, 0, 0), image.seed)
    fleet.registry.register("new", [image], {})
    fleet.registry.rows(
        "UPDATE images SET bytes = ?, sha256 = ? WHERE build = 2",
        data,
        hashlib.sha256(data).digest(),
    )
    assign(fleet.registry, "new", ALL)
    runs_again(fleet, b"old", 1)
    assert fleet.unit()["failure"].startswith("wrong-version")


def test_replies_from_before_a_reset_and_under_other_keys_are_ignored(fleet):
    """Before each real reply, the proxy sends one under another key and all earlier replies."""
    recorded, nonces, numbers = [], [], count()

    def intercept(message, is_upward):
        header, payload = wire.decode(message)
        if is_upward:
            nonces.append(header[wire.NONCE])
            return [message]
        forged = wire.seal(
            b"other",
            b"S",
            nonces[-1],
            header | {wire.FORMAT: 21, wire.SEQUENCE: next(numbers)},
            payload,
        )
        recorded.append(message)
        return [forged, *recorded]

    with wire.Line(fleet.server.port, intercept) as line:
        fleet.enrol(port=line.port)
        fleet.release("old")
        fleet.registry.send(Scope("u"), 20, {1: 5})
        process = fleet.power_on()
        eventually(lambda: fleet.measurements(20))
        process.kill()
        process.wait()
        since = len(fleet.measurements())
        fleet.release("new")
        fleet.power_on()
        runs_again(fleet, b"new", since)
    assert {fields[9] for fields in fleet.measurements()[since:]} == {b"new"}
    assert (len(fleet.measurements(20)), fleet.measurements(21)) == (1, [])


def test_field_firmware_has_no_agent(fleet):
    agent = b"_ZN2hh5agent"
    assert all(agent not in firmware_of(board).elf.read_bytes() for board in ("host", "microbit"))
    assert b"_ZN2hh7Machine" in firmware_of("microbit").elf.read_bytes()


def test_a_trial_start_tells_a_good_image_from_one_that_crashes(fleet):
    good, early, late = (
        TrialStart(fleet.image("a", "host", *defines), {}, firmware_of("host"), SPARROWD).run()
        for defines in ([], ["CRASHES"], ["CRASHES_WHEN_HEALTHY"])
    )
    assert good is None
    assert (early.error, early.has_called_server) == ("wrong-type", False)
    assert (late.error, late.has_called_server) == ("wrong-type", True)


def test_a_measurement_that_waits_keeps_the_time_when_it_was_taken(fleet):
    first_tries = []

    def hold_back(message, is_upward):
        if not is_upward or wire.decode(message)[0][wire.FORMAT] != 16:
            return [message]
        first_tries.append(time.time())
        return [message] if time.time() > first_tries[0] + 5 else []

    with wire.Line(fleet.server.port, hold_back) as line:
        fleet.enrol(port=line.port)
        fleet.release("app", give_up_ms=100000)
        fleet.power_on()
        eventually(fleet.measurements)
    ((taken, received),) = fleet.registry.rows(
        "SELECT taken, received FROM measurements WHERE format = 16"
    )
    assert first_tries[0] - 30 < taken < first_tries[0] + 2 < received
