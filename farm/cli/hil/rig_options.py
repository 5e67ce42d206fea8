"""The options that several commands of `./hh hil` have."""

from argparse import ArgumentParser

from farm.cli.options import add_rigs
from support.options import within

MINUTES = within(float, 0.01, 60 * 24 * 365)


def add_unit(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID")
    add_rigs(parser)


def add_virtual_rig(parser: ArgumentParser) -> None:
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
