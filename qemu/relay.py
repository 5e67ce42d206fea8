"""A faulty line between a board and the farm, for testing the farm."""

import contextlib
import os
import select
import threading
import tty
from collections.abc import Callable
from dataclasses import dataclass

import serial

from hil.link import frame
from hil.link.board import BAUD, Board
from hil.link.frame import Message
from hil.link.session import open_console

Filter = Callable[[bytes], bytes]
"""Turns each burst into what is passed on. Between bursts it is called with no bytes."""


def unchanged(data: bytes) -> bytes:
    return data


def by_frame(rewrite: Callable[[Message], bytes]) -> Filter:
    """A filter that sees whole messages."""
    decoder = frame.Decoder()
    return lambda data: b"".join(rewrite(message) for message in decoder.feed(data))


def relay_once(host: int, board: int, to_board: Filter, to_host: Filter) -> None:
    """Passes on what either end has sent. Raises OSError when one has closed."""
    ready = select.select([host, board], [], [], 0.005)[0]
    for source, sink, change in ((host, board, to_board), (board, host, to_host)):
        data = os.read(source, 4096) if source in ready else b""
        if source in ready and not data:
            raise BrokenPipeError
        if passed := change(data):
            with contextlib.suppress(BlockingIOError):  # As on a wire, what nobody takes is lost.
                os.write(sink, passed)


@dataclass
class RelayedBoard(Board):
    """`inner`, seen through a pty of its own."""

    inner: Board
    to_board: Filter = unchanged
    to_host: Filter = unchanged

    def __post_init__(self) -> None:
        self.firmware, self.runner = self.inner.firmware, self.inner.runner
        self.emulated = self.inner.emulated
        self._port: serial.Serial | None = None
        self._resources = contextlib.ExitStack()

    def console(self) -> serial.Serial:
        if self._port is None:
            line = self.inner.console().fileno()
            master, slave = os.openpty()
            tty.setraw(slave)
            self._port = self._resources.enter_context(open_console(os.ttyname(slave), BAUD))
            os.close(slave)
            stop = threading.Event()
            pump = threading.Thread(target=self._pump, args=(master, line, stop))
            pump.start()
            self._resources.callback(pump.join)
            self._resources.callback(stop.set)
        return self._port

    def _pump(self, host: int, line: int, stop: threading.Event) -> None:
        with contextlib.suppress(OSError):
            while not stop.is_set():
                relay_once(host, line, self.to_board, self.to_host)
        os.close(host)

    def power_off(self) -> None:
        self._resources.close()
        self._port = None
        self.inner.power_off()

    def diagnosis(self) -> str:
        return self.inner.diagnosis()
