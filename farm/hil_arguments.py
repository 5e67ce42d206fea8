"""The commands of `./hh hil` and their options."""

import argparse

from farm.options import add_command, add_filters, add_group, add_rigs
from support.options import Commands, within

_MINUTES = within(float, 0.01, 60 * 24 * 365)


def _add_virtual_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the virtual rig")
    group.add_argument(
        "--twins",
        type=within(int, 1, 8),
        default=2,
        metavar="N",
        help="units of each board (default: 2)",
    )
    group.add_argument(
        "--baud", type=within(int, 9600, 10**8), default=115200, help="default: 115200"
    )
    group.add_argument(
        "--damage",
        type=within(float, 0, 1),
        default=0,
        metavar="SHARE",
        help="of bytes to drop or change",
    )
    group.add_argument("--seed", type=int, default=0, help="for the damage")


def _add_runs(steps: Commands) -> None:
    run = add_command(steps, "run", "hil_run:run", "run the suites on attached boards")
    rig = run.add_mutually_exclusive_group()
    add_rigs(rig)
    rig.add_argument("--virtual", action="store_true", help="use emulated units")
    add_filters(run, unit="ID", board="B", config="C", suite="S", case="N")
    run.add_argument(
        "--retry-failures",
        type=within(int, 0, 10),
        default=0,
        metavar="N",
        help="a later pass is then flaky",
    )
    _add_virtual_options(run)
    add_rigs(add_command(steps, "watch", "hil_run:watch", "report a missed nightly run"))

    virtual = add_command(
        steps, "virtual", "hil_virtual:virtual", "start a virtual rig, and print its file's name"
    )
    add_filters(virtual, board="B")
    virtual.add_argument("--minutes", type=_MINUTES, default=30, metavar="N", help="default: 30")
    _add_virtual_options(virtual)

    campaign = add_command(
        steps, "campaign", "hil_virtual:campaign", "test the rig code with random faults"
    )
    campaign.add_argument("--board", default="lm3s6965evb", metavar="B")
    campaign.add_argument("--attempts", type=within(int, 10, 10**6), default=1000, metavar="N")
    campaign.add_argument("--seed", type=int, default=1)


def _add_marks(steps: Commands) -> None:
    reserve = add_command(steps, "reserve", "hil_units:reserve", "keep runs off a unit for a time")
    reserve.add_argument("--minutes", type=_MINUTES, default=60, metavar="N", help="default: 60")
    reserve.add_argument("--reason", default="", metavar="TEXT")
    unreserve = add_command(steps, "unreserve", "hil_units:unmark", "end a reservation")
    unreserve.set_defaults(mark="reserved")
    offline = add_command(steps, "offline", "hil_units:offline", "take a unit out of use")
    offline.add_argument("--reason", default="", metavar="TEXT")
    online = add_command(steps, "online", "hil_units:unmark", "bring a unit back")
    online.set_defaults(mark="offline")
    for step in (reserve, unreserve, offline, online):
        step.add_argument("id", metavar="ID")
        add_rigs(step)


def add_hil(commands: Commands) -> None:
    steps = add_group(commands, "hil", "work with attached boards")
    add_rigs(add_command(steps, "scan", "hil_units:scan", "propose entries for attached boards"))
    doctor = add_command(steps, "doctor", "hil_units:doctor", "check each unit, and name the cure")
    add_rigs(doctor)
    add_filters(doctor, unit="ID")
    add_rigs(add_command(steps, "status", "hil_units:status", "show who holds what"))
    _add_runs(steps)
    _add_marks(steps)
