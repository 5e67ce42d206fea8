"""Stands in for OpenOCD and for a power switch, working through QEMU's debug port.

    standin.py RIG_FOLDER OPENOCD_ARGUMENT...
    standin.py RIG_FOLDER power off|on SERIAL

A unit's folder is named by its probe's serial. If it holds a file `fault`, the word in that makes
the stand-in misbehave. Each call is logged in `calls` of the rig's folder.
"""

import fcntl
import json
import os
import re
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elftools.elf.elffile import ELFFile

_PACKET_BYTES = 1024


class DebugPort:
    """GDB's remote protocol. Connecting halts the machine."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._heard = b""

    def ask(self, request: str) -> str:
        self._connection.sendall(f"+${request}#{sum(request.encode()) % 256:02x}".encode())
        while True:
            # Halting is announced with a packet that starts with T.
            if reply := re.search(rb"\$([^T#][^#]*|)#..", self._heard):
                self._heard = self._heard[reply.end() :]
                return reply[1].decode()
            if not (data := self._connection.recv(65536)):
                raise ConnectionError("the debug port closed")
            self._heard += data

    def write(self, address: int, data: bytes) -> None:
        for offset in range(0, len(data), _PACKET_BYTES):
            piece = data[offset : offset + _PACKET_BYTES]
            self.ask(f"M{address + offset:x},{len(piece):x}:{piece.hex()}")

    def holds(self, address: int, data: bytes) -> bool:
        pieces = {
            offset: data[offset : offset + _PACKET_BYTES]
            for offset in range(0, len(data), _PACKET_BYTES)
        }
        return all(
            self.ask(f"m{address + offset:x},{len(piece):x}") == piece.hex()
            for offset, piece in pieces.items()
        )

    def restart(self) -> None:
        """A blank machine stays halted: QEMU would abort where a chip locks up."""
        self.ask("qRcmd," + b"system_reset".hex())
        if not self.holds(0, bytes(8)) and not self.holds(0, b"\xff" * 8):
            self.ask("D")


@contextmanager
def debug_port(unit: Path) -> Iterator[DebugPort]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(str(unit / "gdb"))
        port = DebugPort(connection)
        port.ask("qAttached")
        yield port


def _unquoted(word: str) -> str:
    return os.fsdecode(re.sub(rb"\\x(..)", lambda match: bytes([int(match[1], 16)]), word.encode()))


def _program(port: DebugPort, file: str, options: list[str], fault: str) -> None:
    with open(file, "rb") as stream:
        segments = [
            (segment["p_paddr"], segment.data())
            for segment in ELFFile(stream).iter_segments("PT_LOAD")
        ]
    for address, data in segments:
        if fault != "keeps-old":
            kept = len(data) // 2 if fault == "writes-half" else len(data)
            port.write(address, data[:kept].ljust(len(data), b"\xff"))
        if "verify" in options and not fault and not port.holds(address, data):
            sys.exit("** Verify Failed **")


def _misbehave(fault: str, commands: list[str]) -> None:
    if fault == "hangs":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        print(f"child {os.fork()}", flush=True)
        time.sleep(600)
    if fault == "fails":
        sys.exit("Error: flash write failed at address 0x400")
    if fault in ("wedged", "dead"):
        sys.exit("Error: libusb transfer timed out")
    if fault == "asleep" and not any("connect_assert_srst" in command for command in commands):
        sys.exit("Error: init mode failed (unable to connect to the target)")


def _fault_of(unit: Path) -> str:
    return (unit / "fault").read_text() if (unit / "fault").exists() else ""


def _openocd(rig: Path, words: list[str]) -> None:
    commands = [
        value for option, value in zip(words[::2], words[1::2], strict=True) if option == "-c"
    ]
    serials = [
        _unquoted(command.split()[2])
        for command in commands
        if command.startswith("adapter serial ")
    ]
    unit = (
        rig / serials[0] if serials else min(gdb_socket.parent for gdb_socket in rig.glob("*/gdb"))
    )
    fault = _fault_of(unit)
    before_files = words[: words.index("-f")] if "-f" in words else words
    with (rig / "tcp-ports").open("w") as ports:
        if not all(
            f"{server}_port disabled" in before_files for server in ("gdb", "telnet", "tcl")
        ):
            fcntl.flock(ports, fcntl.LOCK_EX | fcntl.LOCK_NB)
        _misbehave(fault, commands)
        action, *arguments = commands[-1].split()
        with debug_port(unit) as port:
            if action == "program":
                _program(port, _unquoted(arguments[0]), arguments[1:], fault)
            if "reset" in arguments:
                port.restart()
        if fault == "lingers":
            time.sleep(2)


def _power(unit: Path, state: str) -> None:
    fault = _fault_of(unit)
    if fault == "wedged":
        (unit / "fault").unlink()
    if fault != "power-stays-on":
        with debug_port(unit) as port:
            if state == "on":
                port.restart()


def main(rig: Path, words: list[str]) -> None:
    def log(event: str) -> None:
        with (rig / "calls").open("a") as calls:
            calls.write(json.dumps([event, os.getpid(), words]) + "\n")

    log("start")
    try:
        if words[0] == "power":
            _power(rig / words[2], words[1])
        else:
            _openocd(rig, words)
    except OSError as error:
        sys.exit(f"Error: {error}")
    finally:
        log("end")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
