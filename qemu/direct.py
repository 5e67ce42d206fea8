"""An emulated board that is handed its images through QEMU's debug port.

QEMU's UARTs take far longer over an image than its case takes to run. The firmware is unchanged,
and every request but Data, and every record, still crosses its UART.
"""

import socket
import struct
from dataclasses import dataclass
from itertools import pairwise

import serial

from hil.board import RigError
from hil.crash import address_of
from hil.firmware import Firmware
from hil.link import Greeting, Patience
from qemu.board import EmulatedBoard
from qemu.debug_port import DebugPort

_WORD = struct.Struct("<I")
_MOST_WORDS_TO_LENGTH = 10


@dataclass(frozen=True)
class _Upload:
    """Where the members of the agent's `Upload` lie in the board's RAM."""

    arena: int
    received: int


def find_upload(variables: bytes, end: int, free_bytes: int, length: int) -> _Upload:
    """`variables` is the RAM below `end`, just after a Load request for `length` bytes.

    Released firmware has no debug information. In all of it, `Upload` is the last object to hold
    the arena's address and size. Soon after those come the length, and the 0 bytes received.
    """
    words = [word for (word,) in _WORD.iter_unpack(variables)]
    pairs = list(pairwise(words))
    arenas = [
        at
        for at, (address, size) in enumerate(pairs)
        if size == free_bytes and end <= address < end + free_bytes
    ]
    for start in arenas[-1:]:
        following = pairs[start : start + _MOST_WORDS_TO_LENGTH]
        if (length, 0) in following:
            received = start + following.index((length, 0)) + 1
            return _Upload(words[start], end - len(variables) + received * _WORD.size)
    raise RigError("the debug port shows no upload in the firmware's RAM")


def _without_sleeping(firmware: Firmware) -> list[str]:
    """A sleeping core's clock jumps to the next timer, unless it must keep up with the host's."""
    settings = dict(pairwise(firmware.emulator)).get("-icount", "")
    return ["-icount", "sleep=off"] if settings.removeprefix("shift=").isdigit() else []


class DirectBoard(EmulatedBoard):
    takes_images_directly = True

    def __init__(self, firmware: Firmware) -> None:
        super().__init__(firmware, _without_sleeping(firmware))
        self._upload: _Upload | None = None

    def _power_on(self) -> serial.Serial:
        ours, theirs = socket.socketpair()
        self._resources.enter_context(ours).settimeout(Patience.silence)
        self._debug_port = DebugPort(ours)
        with theirs:
            device = f"socket,id=debug,fd={theirs.fileno()}"
            return self._start(["-chardev", device, "-gdb", "chardev:debug"], [theirs.fileno()])

    def place(self, image: bytes, greeting: Greeting) -> None:
        with self._debug_port.halted():
            if self._upload is None:
                end = address_of(self.firmware.elf, "hh_arena_start")
                size = self.firmware.ram_used // _WORD.size * _WORD.size
                variables = self._debug_port.read(end - size, size)
                self._upload = find_upload(variables, end, greeting.free_bytes, len(image))
            self._debug_port.write(
                {self._upload.arena: image, self._upload.received: _WORD.pack(len(image))}
            )


def quickest_board(firmware: Firmware) -> EmulatedBoard:
    """For running cases. A Linux board's console is quick enough as it is."""
    return EmulatedBoard(firmware) if firmware.os == "linux" else DirectBoard(firmware)
