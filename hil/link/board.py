"""What a test run needs of a board, emulated or physical."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Self

import serial

from hil.link.firmware import Firmware

if TYPE_CHECKING:
    from hil.link.session import Greeting, Session

BAUD = 115200


class RigError(Exception):
    """The board, its line or its emulator failed, so something went untested."""

    failure = ""
    """How the program had already gone wrong, if it had. A later pass must not hide that."""


class LinkError(RigError):
    """The board did not answer as it should. Either the rig or its firmware is at fault."""


class FirmwareHaltError(RigError):
    """A link error on a board whose surroundings are known to be in order."""

    had_greeted = False


class ConsoleError(LinkError):
    """The port is gone, or cannot be opened."""


class Board(ABC):
    """A unit that runs one firmware. Units differ only in how they are powered and flashed."""

    firmware: Firmware
    runner: str
    """`native`, `qemu` or `rig`."""
    emulated: bool
    last_image = b""
    """What was last sent. The board says in its greeting whether it still holds that."""
    kept = b""
    """What it was told to keep of the images before that one. Likewise."""
    takes_images_directly = False
    """Whether `place` takes the place of the usual upload, which is made for a slow line."""
    conversation: "tuple[Session, Greeting] | None" = None
    """Of such a board, if its last program has ended. The next needs no new greeting."""

    @abstractmethod
    def console(self) -> serial.Serial:
        """The open console, after powering and flashing the unit if that is still to do."""

    @abstractmethod
    def power_off(self) -> None:
        """Is called after a failure and at the end. An emulated board then starts afresh."""

    def place(self, image: bytes, session: "Session", greeting: "Greeting") -> None:
        """Hands over an image whose Load request has just been accepted."""
        raise NotImplementedError

    def diagnosis(self) -> str:
        """What the unit's surroundings know about a failure of the link, if anything."""
        return ""

    def is_rig_sound(self) -> bool:
        """After a failure of the link: whether nothing but the firmware can have caused it."""
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.power_off()
