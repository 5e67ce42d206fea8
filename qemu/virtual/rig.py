"""The virtual rig's machines, and the rig file that describes them."""

import json
import os
import sys
import tempfile
import threading
import time
import tty
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hil.link.firmware import Firmware
from qemu.board import EmulatedBoard
from qemu.emulators.qemu_system import QemuSystem, qemu_command
from qemu.relay import Filter, relay_once, unchanged
from qemu.virtual import standin
from support.errors import ToolError


class _BlankMachine(QemuSystem):
    """It starts halted, and waits for its firmware to come through the debug port."""

    def command(self, options: Sequence[str] = ()) -> list[str]:
        return qemu_command(self.firmware.emulator, ["-S", *options])


class VirtualUnit:
    """A machine that stays powered, with its console behind a link as in /dev/serial/by-id."""

    def __init__(self, firmware: Firmware, folder: Path) -> None:
        """`firmware` says only which machine this is."""
        self.id = folder.name
        self.folder = folder
        self.console = folder / "console"
        self.to_board: Filter = unchanged
        self.to_host: Filter = unchanged
        debug_port = ["-gdb", f"unix:{folder}/gdb,server=on,wait=off"]
        self.machine = EmulatedBoard(_BlankMachine(firmware), debug_port)
        self._away_until = 0.0

    def unplug(self, seconds: float) -> None:
        """Removes the console for this long. It then comes back as another device node."""
        self._away_until = time.monotonic() + seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        self.folder.mkdir()
        stop = threading.Event()
        thread = threading.Thread(target=self._serve, args=(stop,))
        thread.start()
        try:
            deadline = time.monotonic() + 30
            while not (self.console.exists() and (self.folder / "gdb").exists()):
                if time.monotonic() > deadline or not thread.is_alive():
                    raise ToolError(f"QEMU did not start for {self.id}")
                time.sleep(0.01)
            yield
        finally:
            stop.set()
            thread.join()

    def _serve(self, stop: threading.Event) -> None:
        with self.machine:
            while not stop.wait(max(0.0, self._away_until - time.monotonic())):
                with self._plugged_in() as host:
                    while not stop.is_set() and time.monotonic() > self._away_until:
                        self._relay(host)

    def _relay(self, host: int) -> None:
        try:
            relay_once(host, self.machine.console().fileno(), self.to_board, self.to_host)
        except OSError:  # QEMU has died. Its successor is blank.
            self.machine.power_off()
            time.sleep(0.05)

    @contextmanager
    def _plugged_in(self) -> Iterator[int]:
        master, slave = os.openpty()
        try:
            tty.setraw(slave)
            os.set_blocking(master, False)
            self.console.symlink_to(os.ttyname(slave))
            yield master
        finally:
            with suppress(FileNotFoundError):
                self.console.unlink()
            os.close(master)
            os.close(slave)


@dataclass(frozen=True)
class VirtualRig:
    folder: Path
    units: list[VirtualUnit]

    @property
    def standin(self) -> list[str]:
        return [sys.executable, "-I", standin.__file__, str(self.folder)]

    def entry(self, unit: VirtualUnit) -> str:
        program = json.dumps(self.standin, ensure_ascii=False)
        return f"""
[[unit]]
id = "{unit.id}"
board = "{unit.machine.firmware.board}"
emulated = true
console = "{unit.console}"
flasher = {{ kind = "openocd", serial = "{unit.id}", files = ["virtual.cfg"], program = {program} }}
power.off = {program[:-1]}, "power", "off", "{unit.id}"]
power.on = {program[:-1]}, "power", "on", "{unit.id}"]
"""

    def write_file(self, history: Path) -> Path:
        head = f"""format = 1
state = "state"
timeouts = {{ boot = 2, silence = 5, power_off = 0.1 }}
nightly = {{ history = {json.dumps(str(history), ensure_ascii=False)} }}
"""
        path = self.folder / "rigs.toml"
        path.write_text(head + "".join(map(self.entry, self.units)), encoding="utf-8")
        return path


@contextmanager
def virtual_rig(machines: Sequence[Firmware]) -> Iterator[VirtualRig]:
    """Starts one unit for each of `machines`, named BOARD-1, BOARD-2 and so on."""
    # In /tmp, because a socket's path must be short.
    with (
        tempfile.TemporaryDirectory(prefix="hh-rig-", dir="/tmp") as folder,
        ExitStack() as running,
    ):
        units: list[VirtualUnit] = []
        for firmware in machines:
            number = 1 + sum(unit.machine.firmware.board == firmware.board for unit in units)
            units.append(VirtualUnit(firmware, Path(folder, f"{firmware.board}-{number}")))
            running.enter_context(units[-1].running())
        yield VirtualRig(Path(folder), units)
