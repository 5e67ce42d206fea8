"""What the commands' declarations share. Each names its function as MODULE:FUNCTION."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from farm import setup
from support.options import Commands


def add_common(parser: argparse.ArgumentParser, is_top: bool) -> None:
    unset = None if is_top else argparse.SUPPRESS
    parser.add_argument(
        "--out", type=Path, metavar="DIR", default=unset, help="where output goes (default: out)"
    )
    parser.add_argument(
        "--no-install", action="store_true", default=unset, help="never install what is missing"
    )


def add_command(
    commands: Commands,
    name: str,
    function: str,
    summary: str,
    packages: Sequence[str] = (),
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(command=function, packages=[*setup.BUILD_PACKAGES, *packages])
    add_common(parser, is_top=False)
    return parser


def add_filters(parser: argparse.ArgumentParser, **metavars: str) -> None:
    for name, metavar in metavars.items():
        parser.add_argument(
            f"--{name}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"only this {name}; may be repeated",
        )


def add_defines(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-D",
        action="append",
        default=[],
        dest="defines",
        metavar="NAME",
        help="define NAME for #ifdef",
    )


def add_start_scenario(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scenario",
        type=Path,
        metavar="FILE.toml",
        help="stand in for the devices when the application is started",
    )


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    group = commands.add_parser(name, help=summary, description=summary)
    return group.add_subparsers(required=True, metavar="STEP")


def add_rigs(
    parser: "argparse._ActionsContainer", summary: str = "the rig file (default: rigs.toml)"
) -> None:
    parser.add_argument("--rigs", type=Path, metavar="FILE", help=summary)


def define_options(arguments: argparse.Namespace) -> list[str]:
    """For `hhc`."""
    return [word for name in arguments.defines for word in ("-D", name)]
