"""Units behind a relay on an emulated bluegiga, on bad lines, with processes killed at random."""

import os
import random
import re
import socket
import subprocess
import time
from collections import Counter
from pathlib import Path

from appdist.admin import processes
from tests.appdist import wire
from tests.appdist.fleet import eventually

COUNT = int(os.environ.get("MEASUREMENTS", "150"))
SERIALS = ["a", "b", "c", "d"]


def bad_line(seed, tally):
    rng, held = random.Random(seed), {}

    def intercept(message, is_upward):
        (fate,) = rng.choices(["passed", "lost", "duplicated", "reordered"], [12, 1, 1, 1])
        tally[fate] += 1
        late = held.pop(is_upward, [])
        if fate == "reordered":
            held[is_upward] = [message]
        if fate == "passed":
            return [message, *late]
        if fate == "duplicated":
            return [message, message, *late]
        return late

    return intercept


def start_relay(fleet, upstream, port=0):
    return fleet.enter_context(
        processes.relay(Path(), ("127.0.0.1", upstream), ("127.0.0.1", port))
    )


def test_every_acknowledged_measurement_is_stored_exactly_once(fleet):
    tally, rng = Counter(), random.Random(7)
    upper = fleet.enter_context(wire.Line(fleet.server.port, bad_line(1, tally)))
    running = {"server": fleet.server, "relay": start_relay(fleet, upper.port)}
    lower = fleet.enter_context(wire.Line(running["relay"].port, bad_line(2, tally)))
    (fleet.folder / "a.hlo").write_bytes(fleet.image("a", count=COUNT, give_up_ms=15000).data)
    for serial in SERIALS:
        fleet.enrol(serial, port=lower.port)
        with (fleet.folder / serial).open("wb") as output:
            environment = {"HEDGEHOG_PAGE": str(fleet.registry.page_of(serial))}
            unit = subprocess.Popen(
                ["platforms/linux/hhi", fleet.folder / "a.hlo"], env=environment, stdout=output
            )
        fleet.enter_context(unit)
        fleet.callback(unit.kill)

    def acknowledged(serial):
        console = (fleet.folder / serial).read_bytes()
        return [int(number) for number in re.findall(rb"acknowledged (\d+)\xc0", console)]

    def progress():
        return sum(len(acknowledged(serial)) for serial in SERIALS)

    # Kills are timed by progress and not by the clock, so a slow machine gets just as many.
    marks = sorted(rng.sample(range(COUNT * len(SERIALS) * 9 // 10), COUNT // 15))
    for turn, mark in enumerate(marks):
        eventually(lambda mark=mark: progress() > mark)
        time.sleep(rng.random() / 50)
        victim = "server" if turn % 2 == 0 else "relay"
        running[victim].process.kill()
        running[victim].process.wait()
        tally[f"{victim} killed"] += 1
        for serial in SERIALS:
            assert set(acknowledged(serial)) <= {
                fields[1] for fields in fleet.measurements(serial=serial)
            }
        port = running[victim].port
        running[victim] = (
            fleet.start_server(port) if victim == "server" else start_relay(fleet, upper.port, port)
        )

    eventually(lambda: progress() == COUNT * len(SERIALS))
    print(dict(tally))
    for serial in SERIALS:
        assert (
            [fields[1] for fields in fleet.measurements(serial=serial)]
            == acknowledged(serial)
            == list(range(COUNT))
        )
    assert min(tally[fate] for fate in ("lost", "duplicated", "reordered")) > COUNT // 2


def test_the_relay_queues_both_ways_while_each_side_is_away(fleet):
    client = wire.Client(fleet.server.port, fleet.enrol())
    client.socket.close()
    fleet.server.process.kill()
    fleet.server.process.wait()
    relay = start_relay(fleet, fleet.server.port)
    with socket.create_connection(("127.0.0.1", relay.port), 60) as unit:
        unit.sendall(wire.frame(client.next(16, {1: 7})))
        unit.shutdown(socket.SHUT_WR)
        assert unit.recv(1) == b""
    fleet.start_server(fleet.server.port)
    eventually(lambda: fleet.measurements() == [{1: 7}])

    # This message has a wrong key, so the server ignores it. It only tells the relay which unit
    # is on this connection.
    with socket.create_connection(("127.0.0.1", relay.port), 60) as unit:
        unit.sendall(wire.frame(client.next(0, {}, secret=b"other")))
        data = b""
        while not (messages := wire.unframe(data)[0]):
            data += unit.recv(1)
    assert wire.decode(messages[0])[0][wire.ACKNOWLEDGED] == 1
