"""`./hh new`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from farm.bazel.workspace import Workspace
from farm.cli.command import Command


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--git", metavar="URL", help="where it gets Hedgehog (default: here)")
    source.add_argument("--archive", type=Path, metavar="FILE", help="as ./hh package writes it")


def run(workspace: Workspace, arguments: Namespace) -> int:
    from farm.releases.new_project import create_project

    return create_project(workspace, arguments.folder, arguments.git, arguments.archive)


COMMAND = Command("new", "create a project that uses Hedgehog", run, add_options, packages=["git"])
