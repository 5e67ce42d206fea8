"""Real firmware and the real compiler, for the tests of this folder."""

import json
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from hil.link.firmware import Firmware
from hil.run.attempt import RunLimits
from hil.run.fit import Reference
from hil.run.runner import SuiteRun
from hil.run.skips import allow_skips
from hil.run.suite import load_cases
from qemu.emulators import serial_board


class Bench:
    """One board, with QEMU's monitor and debug port on sockets of the test's own."""

    def __init__(self, name, folder, options=()):
        self.folder = folder
        self.firmware = self.load(name)
        options = [*options, "-qmp", f"unix:{folder}/qmp,server=on,wait=off"]
        options += ["-gdb", f"unix:{folder}/gdb,server=on,wait=off"]
        self.board = serial_board(self.firmware, options)

    @staticmethod
    def load(name):
        return Firmware.load(Path(f"platforms/boards/{name}/{name}-full.json"))

    def compile(self, source, board=None):
        (self.folder / "t.hl").write_text(source)
        hhc = Path("compiler/hhc").absolute()
        command = [hhc, "--board", board or self.firmware.board, "--tests", "t.hl", "-o", "t.json"]
        subprocess.run(command, cwd=self.folder, check=True)
        return load_cases(self.folder / "t.json")

    def run(self, source, through=None, skips=(), **limits):
        """The results by case. `through` is a board that stands in front of this one."""
        with through or self.board as board, serial_board(self.load("host")) as large:
            reference = Reference(large, self.compile(source, "host"))
            run = SuiteRun("suite", board, reference, RunLimits(**{"seconds": 30} | limits))
            cases = allow_skips(self.compile(source), skips)
            return {result.case: result for result in run.run(cases)}

    def connect(self, name):
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(30)
        connection.connect(str(self.folder / name))
        return connection

    def monitor(self, command, event=None, **arguments):
        """Returns QEMU's answer, or with `event` waits until QEMU has announced that."""
        request = {"execute": command, "arguments": arguments, "id": "it"}
        with self.connect("qmp") as connection, connection.makefile() as replies:
            connection.sendall(b'{"execute": "qmp_capabilities"}' + json.dumps(request).encode())
            for reply in map(json.loads, replies):
                assert "error" not in reply
                is_awaited = reply.get("event") == event if event else reply.get("id") == "it"
                if is_awaited:
                    return reply.get("return")
        raise AssertionError(f"QEMU did not answer {command}")


@pytest.fixture
def bench_for():
    # Not pytest's own folder, whose path is too long for a socket under Bazel.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield lambda name, *options: Bench(name, Path(folder), options)
