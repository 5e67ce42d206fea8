"""The board that `--board` or `--rig` names."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from farm.rigs import open_lab, rig_path, unit_named
from farm.workspace import Workspace
from hil.attempt import Terms
from hil.board import Board, RigError
from hil.firmware import Firmware
from hil.rig.attached import Health
from hil.rig.errors import FirmwareError, UnavailableError, UnitLostError
from hil.rig.rig_file import read_rig
from qemu.direct import quickest_board
from support.errors import InputError, ReportedError, ToolError
from support.terminal import say


def board_name(workspace: Workspace, arguments: Namespace) -> str:
    if not arguments.rig:
        if arguments.rigs:
            raise InputError("--rigs needs --rig, to say which unit")
        return str(arguments.board)
    return unit_named(read_rig(rig_path(workspace, arguments.rigs)), arguments.rig).board


@contextmanager
def _attached(
    workspace: Workspace, arguments: Namespace, firmware: Firmware
) -> Iterator[tuple[Board, Terms]]:
    with open_lab(workspace, rig_path(workspace, arguments.rigs), units=[arguments.rig]) as lab:
        (unit,) = lab.rig.units
        lab.custody.check_free(unit, in_person=True)
        if holder := lab.custody.holder(unit):
            say(f"waiting for {unit.id}, which is {holder}")
        with lab.hold(Health(unit)) as board:
            board.prepare(firmware)
            yield board, board.terms


@contextmanager
def chosen_board(
    workspace: Workspace, arguments: Namespace, firmware: Firmware
) -> Iterator[tuple[Board, Terms]]:
    try:
        if arguments.rig:
            with _attached(workspace, arguments, firmware) as unit:
                yield unit
        else:
            with quickest_board(firmware) as board:
                yield board, Terms()
    except (RigError, UnavailableError, UnitLostError) as error:
        raise ToolError(f"{arguments.rig or firmware.board}: {error}") from error
    except FirmwareError as error:
        raise ReportedError(str(error)) from error
