"""`./hh appdist emulate` and `./hh appdist firmware`, which give a unit its released firmware."""

import sys
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from appdist.admin.interpreters import choose_release
from appdist.admin.provisioning import Identity, read_page
from appdist.admin.registry import Scope, open_registry
from appdist.admin.stations import FieldFirmware
from appdist.cli.services import wait_for_end
from farm.releases import default_boards, open_releases
from farm.workspace import Workspace
from support.errors import InputError, ReportedError
from support.exit_status import ExitStatus
from support.terminal import say
from versions.builds import compare


def released_firmware(
    workspace: Workspace, board: str, interpreter: str | None, also_for: Sequence[str] = ()
) -> FieldFirmware:
    """Naming the other boards that will be wanted saves building the release again."""
    release = choose_release(board, interpreter)
    with open_releases(workspace) as releases:
        boards = releases.boards_for_fleet([board, *also_for], default_boards())
        bundle = releases.builder.bundle_of(release, boards)
    discrepancy = compare(release, bundle, boards)
    if discrepancy and not discrepancy.excused:
        raise ReportedError(f"{discrepancy.version}: {discrepancy.message}")
    return FieldFirmware(bundle.field_firmware(board))


def _enrolled(workspace: Workspace, arguments: Namespace) -> tuple[Identity, FieldFirmware]:
    if arguments.board:
        identity = read_page(Path(arguments.unit))
        return identity, released_firmware(workspace, arguments.board, arguments.interpreter)
    if arguments.interpreter or arguments.unit.endswith(".page"):
        raise InputError("give either a serial alone, or a page with --board")
    with open_registry(arguments.fleet) as registry:
        identity = registry.identity_of(arguments.unit)
        (unit,) = registry.units_in(Scope(arguments.unit))
    return identity, released_firmware(workspace, unit["board"], unit["interpreter"])


def emulate(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    """Whatever line the unit was enrolled with, this one calls only loopback."""
    identity, firmware = _enrolled(workspace, arguments)
    kind, *place = identity.line.split()
    port = arguments.port or (int(place[-1]) if kind in ("tcp", "udp") else 7400)
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page")
        page.write_bytes(replace(identity, line=firmware.line_to(port)).page())
        with firmware.emulated(page, port, output=sys.stdout.buffer) as process:
            say(f"{identity.serial} is an emulated {firmware.elf.stem}, and calls port {port}")
            return wait_for_end(process)


def firmware(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    from appdist.admin.flash_file import write_flash_file  # emulate does not need its library.

    identity, field_firmware = _enrolled(workspace, arguments)
    write_flash_file(arguments.file, field_firmware, identity.page())
    say(f"{arguments.file} holds the key of {identity.serial}, so keep it private")
    return ExitStatus.ALL_WELL
