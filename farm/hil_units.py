"""The commands of `./hh hil` that look after units."""

from argparse import Namespace

from serial.tools import list_ports

from farm.rendering import marked, print_table
from farm.rigs import built_boards, open_lab, rig_path, unit_named
from farm.workspace import Workspace
from hil.rig.custody import OFFLINE, RESERVED, Custody
from hil.rig.doctor import examine
from hil.rig.errors import UnavailableError
from hil.rig.model import Unit
from hil.rig.port import identity_of
from hil.rig.rig_file import read_rig
from hil.rig.scan import proposals, usb_devices
from support.errors import InputError
from support.exit_status import ExitStatus
from support.terminal import say
from support.text import printable


def scan(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    path = rig_path(workspace, arguments.rigs)
    is_new = not path.exists() or path.stat().st_size == 0
    ports = [identity_of(it) for it in list_ports.comports() if it.vid is not None]
    listed = () if is_new else read_rig(path).units
    entries = list(proposals(usb_devices(), ports, built_boards(workspace)[1], listed))
    if entries or is_new:
        print("\n".join(["format = 1\n" if is_new else "", *entries]), end="")
    say(f"{len(entries)} boards found that {path} does not list; the file is not changed")
    for port in ports:
        say(f"serial port: {port}")
    return ExitStatus.ALL_WELL


def doctor(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    status = ExitStatus.ALL_WELL
    with open_lab(workspace, rig_path(workspace, arguments.rigs), units=arguments.unit) as lab:
        for unit in lab.rig.units:
            faults = examine(lab, unit)
            for line in faults or ["well"]:
                print(printable(f"{unit.id}: {line}"), flush=True)
            status = ExitStatus.UNTESTED if faults else status
    return status


def status(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    rig = read_rig(rig_path(workspace, arguments.rigs))
    custody = Custody(rig.state)
    states = [
        (it, "; ".join(filter(None, [custody.holder(it), *map(str, custody.marks(it))])))
        for it in rig.units
    ]
    rows = (
        [it.id, it.board + " (emulated)" * it.emulated, state or marked("free", True)]
        for it, state in states
    )
    print_table("Units", ["unit", "board", "state"], rows)
    return ExitStatus.ALL_WELL


def _chosen(workspace: Workspace, arguments: Namespace) -> tuple[Custody, Unit]:
    rig = read_rig(rig_path(workspace, arguments.rigs))
    return Custody(rig.state), unit_named(rig, arguments.id)


def _say_state(custody: Custody, unit: Unit) -> ExitStatus:
    say(f"{unit.id} is {'; '.join(map(str, custody.marks(unit))) or 'open to runs'}")
    if holder := custody.holder(unit):
        say(f"it is still {holder}; a run lets go of a marked unit after its current suite")
    return ExitStatus.ALL_WELL


def reserve(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    custody, unit = _chosen(workspace, arguments)
    try:
        custody.check_free(unit, in_person=True, ignoring=OFFLINE)
    except UnavailableError as error:
        raise InputError(f"{unit.id} is {error}") from error
    custody.mark(unit, RESERVED, arguments.reason, arguments.minutes * 60)
    return _say_state(custody, unit)


def offline(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    custody, unit = _chosen(workspace, arguments)
    custody.mark(unit, OFFLINE, arguments.reason)
    return _say_state(custody, unit)


def unmark(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    custody, unit = _chosen(workspace, arguments)
    custody.unmark(unit, arguments.mark)
    return _say_state(custody, unit)
