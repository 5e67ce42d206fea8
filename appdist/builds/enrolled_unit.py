"""A unit that was enrolled here or on a server elsewhere, for emulating or flashing."""

import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from appdist.admin.processes import wait_for_exit
from appdist.admin.provisioning import Identity, read_page
from appdist.admin.registry import Scope, open_registry
from appdist.builds.field_firmware import FieldFirmware
from support.errors import InputError
from support.exit_status import ExitStatus
from support.terminal import say

_DEFAULT_PORT = 7400


@dataclass(frozen=True)
class EnrolledUnit:
    identity: Identity
    board: str
    interpreter: str | None
    """None stands for the latest release."""


def find_unit(
    fleet: Path, serial_or_page: str, board: str | None, interpreter: str | None
) -> EnrolledUnit:
    """Finds a unit by its serial, or reads it from a provisioning page.

    A page does not say which board it is for, so `board` must be given with a page.
    """
    if board:
        return EnrolledUnit(read_page(Path(serial_or_page)), board, interpreter)
    if interpreter or serial_or_page.endswith(".page"):
        raise InputError("give either a serial alone, or a page with --board")
    with open_registry(fleet) as registry:
        identity = registry.identity_of(serial_or_page)
        (unit,) = registry.units_in(Scope(serial_or_page))
    return EnrolledUnit(identity, unit["board"], unit["interpreter"])


def emulate(identity: Identity, firmware: FieldFirmware, port: int | None) -> ExitStatus:
    """Runs an emulated unit until it is stopped.

    The unit connects only to loopback, whatever line it was enrolled with.
    """
    kind, *place = identity.line.split()
    port = port or (int(place[-1]) if kind in ("tcp", "udp") else _DEFAULT_PORT)
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page")
        page.write_bytes(replace(identity, line=firmware.line_to(port)).page())
        with firmware.emulated(page, port, output=sys.stdout.buffer) as process:
            say(f"{identity.serial} is an emulated {firmware.elf.stem}, and calls port {port}")
            return wait_for_exit(process)
