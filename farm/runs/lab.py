"""Opens a rig for a command: either the user's rig or a virtual one."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from farm.bazel.workspace import Workspace
from hil.link.firmware import Firmware
from hil.rig.attached import Lab
from hil.rig.flasher import BoardFacts
from hil.rig.model import unit_named
from hil.rig.rig_file import check_boards, read_rig
from qemu.emulators import emulator_for
from qemu.emulators.qemu_system import QemuSystem
from qemu.virtual.line import chained, damaging, paced
from qemu.virtual.rig import virtual_rig
from support.errors import InputError
from support.options import check_known
from tools.program.board_choice import RigUnit


@dataclass(frozen=True)
class VirtualRigOptions:
    twins: int
    """How many units of each board there are."""
    baud: int
    damage: float
    """The share of bytes that the lines drop or change."""
    seed: int


def built_boards(workspace: Workspace) -> tuple[dict[str, Firmware], dict[str, BoardFacts]]:
    """Each board's `full` firmware, and what its description says of probes."""
    firmware, facts = {}, {}
    for path in (workspace.build("//:bundle") / "bundle/firmware").glob("*-full.json"):
        board = json.loads(path.read_bytes())["board"]
        firmware[board["name"]] = Firmware.load(path)
        facts[board["name"]] = BoardFacts(
            tuple(board["usb_ids"]), tuple(board["openocd"]), board["connect_under_reset"]
        )
    return firmware, facts


@contextmanager
def open_lab(
    workspace: Workspace, path: Path, boards: Sequence[str] = (), units: Sequence[str] = ()
) -> Iterator[Lab]:
    """Opens a lab whose rig has only the chosen boards and units."""
    rig = read_rig(path)
    if not rig.units:
        raise InputError(f"{path} lists no units; ./hh hil scan proposes some")
    check_known("board", boards, {unit.board for unit in rig.units})
    check_known("unit", units, {unit.id for unit in rig.units})
    chosen = [
        unit
        for unit in rig.units
        if (not boards or unit.board in boards) and (not units or unit.id in units)
    ]
    if not chosen:
        raise InputError("none of these units is one of these boards")
    facts = built_boards(workspace)[1]
    check_boards(rig, facts)
    yield Lab(replace(rig, units=tuple(chosen)), facts)


def virtual_machines(workspace: Workspace) -> dict[str, Firmware]:
    """The boards that have a debug port to be programmed through."""
    return {
        name: firmware
        for name, firmware in built_boards(workspace)[0].items()
        if firmware.can_run_here and isinstance(emulator_for(firmware), QemuSystem)
    }


@contextmanager
def virtual_rig_file(
    workspace: Workspace, chosen_boards: Sequence[str], options: VirtualRigOptions
) -> Iterator[Path]:
    machines = virtual_machines(workspace)
    boards = chosen_boards or ["lm3s6965evb"]
    check_known("virtual board", boards, machines)
    with virtual_rig(
        [machines[board] for board in dict.fromkeys(boards) for _ in range(options.twins)]
    ) as virtual:
        seeds = random.Random(options.seed)
        for unit in virtual.units:
            unit.to_board, unit.to_host = (
                chained(
                    paced(options.baud), damaging(options.damage, random.Random(seeds.random()))
                )
                for _ in range(2)
            )
        yield virtual.write_file(workspace.out / "hil/virtual-history")


def find_rig_unit(workspace: Workspace, rig_file: Path, unit_id: str) -> tuple[str, RigUnit]:
    """The unit's board, and the means to run a program on it."""
    board = unit_named(read_rig(rig_file), unit_id).board
    return board, RigUnit(unit_id, partial(open_lab, workspace, rig_file, units=[unit_id]))
