"""Runs a bare-metal board's firmware on one of QEMU's machines."""

from collections.abc import Sequence
from pathlib import Path

from hil.link.board import Board
from qemu.direct import DebugPortBoard
from qemu.emulator import Emulator

# The multiplexer buffers input, which speeds up a UART with no FIFO by a third. Its escape
# character is set to 256, which no byte equals.
_STDIO_CONSOLE = ["-chardev", "stdio,id=console,signal=off,mux=on", "-echr", "256"]


def qemu_command(
    machine: Sequence[str], options: Sequence[str], console: Sequence[str] = _STDIO_CONSOLE
) -> list[str]:
    """`machine` is the program with its `-M`. `console` declares a device with the id `console`."""
    no_devices = ["-nodefaults", "-display", "none", "-audiodev", "none,id=silence"]
    return [*machine, *no_devices, *console, "-serial", "chardev:console", *options]


def load_file(file: Path, address: int | None) -> list[str]:
    """The options that put a file's bytes into the machine's memory."""
    escaped = str(file).replace(",", ",,")
    return ["-device", f"loader,addr={address},force-raw=on,file={escaped}"]


class QemuSystem(Emulator):
    @property
    def runner(self) -> str:
        return "qemu"

    def command(self, options: Sequence[str] = ()) -> list[str]:
        return qemu_command(self.firmware.emulator, ["-kernel", str(self.firmware.elf), *options])

    def is_firmware_fault(self, status: int, diagnosis: str) -> bool:
        return "qemu: fatal" in diagnosis  # QEMU ends so when the core locks up.

    def fast_board(self) -> Board:
        return DebugPortBoard(self)

    def field_command(
        self, page: Path, page_address: int | None, port: int, options: Sequence[str] = ()
    ) -> list[str]:
        socket = f"socket,id=console,host=127.0.0.1,port={port},reconnect=1,nodelay=on"
        loading = ["-kernel", str(self.firmware.elf), *load_file(page, page_address)]
        return qemu_command(self.firmware.emulator, [*loading, *options], ["-chardev", socket])
