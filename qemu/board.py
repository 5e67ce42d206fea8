"""A board that is a process on this machine, with its console on a pty."""

import contextlib
import os
import signal
import subprocess
import tempfile
import tty
from collections.abc import Sequence
from pathlib import Path

import serial

from hil.board import BAUD, Board, RigError
from hil.firmware import Firmware
from hil.link import open_console
from hil.verdict import show
from support.children import tied

_FROM_OUTSIDE = {-signal.SIGHUP, -signal.SIGINT, -signal.SIGKILL, -signal.SIGTERM}
_COULD_NOT_START = {126, 127, 255}


def runner_of(firmware: Firmware) -> str:
    return "qemu" if firmware.emulator else "native"


def command_for(firmware: Firmware, qemu_options: Sequence[str], blank: bool) -> list[str]:
    """Starts the firmware with its console on standard input and output."""
    if firmware.os == "linux":
        return [*firmware.emulator, str(firmware.elf)]
    return [
        *firmware.emulator,
        *("-nodefaults", "-display", "none", "-audiodev", "none,id=silence"),
        # A multiplexer buffers input, which speeds up UARTs with no FIFO by a third. Its escape
        # character is set to one that no byte equals.
        *("-chardev", "stdio,id=console,signal=off,mux=on", "-echr", "256"),
        *("-serial", "chardev:console"),
        *(["-S"] if blank else ["-kernel", str(firmware.elf)]),
        *qemu_options,
    ]


class EmulatedBoard(Board):
    """QEMU, or for `host` the firmware itself.

    The process is handed the master side of the pty. QEMU's own `-serial pty` would take up to a
    second to notice that the port was opened.
    """

    def __init__(
        self, firmware: Firmware, qemu_options: Sequence[str] = (), blank: bool = False
    ) -> None:
        """A blank machine is halted, and waits for its firmware to come through a debug port."""
        self.firmware = firmware
        self.runner = runner_of(firmware)
        self.emulated = bool(firmware.emulator)
        self.process: subprocess.Popen[bytes] | None = None
        self._command = command_for(firmware, qemu_options, blank)
        self._port: serial.Serial | None = None
        self._resources = contextlib.ExitStack()

    def console(self) -> serial.Serial:
        if self._port is None:
            try:
                self._port = self._power_on()
            except OSError as error:
                raise RigError(f"cannot start {self._command[0]}: {error}") from error
        return self._port

    def _power_on(self) -> serial.Serial:
        return self._start([])

    def _start(self, options: Sequence[str]) -> serial.Serial:
        self._errors = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        master, slave = os.openpty()
        try:
            tty.setraw(slave)
            port = self._resources.enter_context(open_console(os.ttyname(slave), BAUD))
            self.process = subprocess.Popen(
                tied([*self._command, *options]),
                stdin=master,
                stdout=master,
                stderr=self._errors,
                start_new_session=True,  # Ctrl-C is for the farm to act on.
            )
        finally:
            os.close(master)
            os.close(slave)
        return port

    def power_off(self) -> None:
        if self.process is not None:
            self.process.kill()
            self.process.wait()
        self.process = self._port = self.conversation = None
        self._resources.close()

    def diagnosis(self) -> str:
        if self.process is None:
            return ""
        try:
            # The line closes a moment before the process is gone.
            status = self.process.wait(timeout=0.2)
        except subprocess.TimeoutExpired:
            return ""
        self._errors.seek(0)
        fate = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        complaint = show(self._errors.read())
        name = os.path.basename(self._command[0])
        return f"{name} {fate}" + (f" ({complaint})" if complaint else "")

    def is_rig_sound(self) -> bool:
        """There is no cable to fail, so it is unless someone has killed or stopped the process."""
        if self.process is None:
            return False
        if (status := self.process.poll()) is None:
            state = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2][0]
            return state in "RS"
        if self.firmware.os == "linux":
            return status not in _FROM_OUTSIDE | _COULD_NOT_START
        return "qemu: fatal" in self.diagnosis()  # As when the core locks up.
