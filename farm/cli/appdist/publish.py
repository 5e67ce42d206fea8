"""`./hh appdist publish`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from appdist.cli.subcommands import add_fleet_folder
from farm.bazel.workspace import Workspace
from farm.cli.command import Command
from farm.cli.options import add_defines, add_start_scenario
from support.errors import InputError


def add_options(parser: ArgumentParser) -> None:
    add_fleet_folder(parser)
    parser.add_argument("name", metavar="APPLICATION")
    parser.add_argument("files", nargs="+", metavar="FILE.hl")
    parser.add_argument(
        "--label", action="append", default=[], metavar="ID=TEXT", help="name a measurement's field"
    )
    add_defines(parser)
    add_start_scenario(parser)
    parser.add_argument(
        "--units", type=Path, metavar="FILE.csv", help="build for these units, as export lists them"
    )
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write the build to a file, for import"
    )


def run(workspace: Workspace, arguments: Namespace) -> int:
    from appdist.admin import build_file
    from appdist.admin.fields import by_identifier
    from appdist.admin.registry import check_name
    from appdist.builds.publish import build_images, publish, read_units
    from farm.bazel.built_tools import built_server
    from farm.bazel.releases import open_releases
    from tools.scenario.scenario_file import scenario_source
    from versions.fleet.answers import Sources

    check_name("application", arguments.name)
    scenario = scenario_source(arguments.scenario) if arguments.scenario else ""
    sources = Sources.checked(arguments.files, arguments.defines, scenario)
    labels = by_identifier(arguments.label)
    if arguments.units and not arguments.output:
        raise InputError("--units is for a server elsewhere, so it needs --output")
    if arguments.output:
        build_file.remove_old_build(arguments.output)
    units = read_units(arguments.fleet, arguments.units)
    sparrowd = built_server(workspace)
    with open_releases(workspace) as releases:
        images, status = build_images(releases, sparrowd, units, sources)
    publish(
        build_file.Build(arguments.name, images, labels), units, arguments.fleet, arguments.output
    )
    return status


COMMAND = Command("publish", "build and test an application for the fleet", run, add_options)
