"""Bootstraps many simulated units at once, among clients that are slow, silent or oversized.

./hh bazel run //tests/appdist:load -- --units 10000
"""

import argparse
import re
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from appdist.admin.provisioning import Identity
from tests.appdist import wire
from tests.appdist.fleet import Fleet, eventually, facts_of


def add_bad_clients(fleet, stack, count):
    """Opens `count` connections each of four kinds: oversized, never reading, silent and slow.

    Returns the slow connections, on which the caller keeps sending single bytes.
    """
    client = wire.Client(fleet.server.port, fleet.enrol("nuisance"))
    connections = [
        stack.enter_context(socket.create_connection(("127.0.0.1", fleet.server.port)))
        for _ in range(4 * count)
    ]
    for oversized, deaf in zip(connections[:count], connections[count:], strict=False):
        for connection, data in (
            (oversized, b"x" * 100_000),
            (deaf, wire.frame(client.hello) * 500),
        ):
            connection.setblocking(False)
            with suppress(OSError):
                connection.send(data)
    client.socket.close()
    return connections[-count:]


def bootstrap(fleet, count, bad_clients):
    """Rolls a build out to `count` simulated units.

    Returns the number of units that finished, the seconds taken, the server's peak memory in MB,
    and the seconds of the slowest `status` command during the run.
    """
    identities = [Identity(f"u{number}", "console") for number in range(count)]
    facts = facts_of("microbit")
    version = ".".join(map(str, facts["version"]))
    fleet.registry.enrol(identities, "microbit", version, "all")
    fleet.registry.register("app", [fleet.image("app", "microbit")], {})
    fleet.run("assign", "app", "--group=all", "--stages=100")
    eventually(lambda: fleet.unit("u0")["assigned"])
    command = ["appdist/load_generator/load_generator", fleet.server.port, version, facts["seed"]]
    with ExitStack() as stack:
        slow = add_bad_clients(fleet, stack, bad_clients)
        start = time.monotonic()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        generator = stack.enter_context(subprocess.Popen(map(str, command), **pipes))
        with generator.stdin as lines:
            lines.writelines(
                f"{identity.serial} {identity.secret.hex()}\n" for identity in identities
            )
        slowest_status = 0.0
        while generator.poll() is None:
            asked = time.monotonic()
            fleet.run("status")
            slowest_status = max(slowest_status, time.monotonic() - asked)
            for connection in slow:
                with suppress(OSError):
                    connection.send(b"\x12")
        seconds, done = time.monotonic() - start, int(generator.stdout.read())
    status = Path(f"/proc/{fleet.server.process.pid}/status").read_text()
    return done, seconds, int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6, slowest_status


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, default=10000)
    units = parser.parse_args().units
    with tempfile.TemporaryDirectory() as scratch, Fleet(Path(scratch)) as fleet:
        done, seconds, megabytes, slowest_status = bootstrap(fleet, units, 100)
        ((size,),) = fleet.registry.rows("SELECT length(bytes) FROM images")
    print(f"{done} of {units} units fetched {size} bytes and reported, in {seconds:.1f} s")
    print(f"the server took at most {megabytes:.0f} MB")
    print(f"meanwhile, status took at most {slowest_status:.1f} s")
    raise SystemExit(done != units)
