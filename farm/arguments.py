"""The commands of `./hh` and their options."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from farm import setup
from farm.appdist_arguments import add_appdist
from farm.hil_arguments import add_hil
from farm.options import (
    add_command,
    add_common,
    add_defines,
    add_filters,
    add_group,
    add_rigs,
    add_start_scenario,
)
from farm.program_arguments import add_program_commands
from support.options import Commands, within


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("must be I/N, with I from 1 to N")
    return int(match[1]), int(match[2])


def _url(*schemes: str) -> Callable[[str], str]:
    starts = tuple(f"{it}://" for it in schemes)

    def url(text: str) -> str:
        if not text.startswith(starts):
            raise argparse.ArgumentTypeError(f"must start with {' or '.join(starts)}")
        return text

    return url


def _add_comparison(command: argparse.ArgumentParser) -> None:
    group = command.add_argument_group("comparing with an earlier run")
    group.add_argument(
        "--baseline",
        type=Path,
        metavar="REPORT",
        help="a report.json, or its folder (default: the last run)",
    )
    group.add_argument(
        "--max-growth",
        type=within(int, 0, 2**32),
        metavar="BYTES",
        help="fail if a firmware's flash or RAM grew by more",
    )


def _add_farm(commands: Commands) -> None:
    farm = add_command(
        commands, "farm", "farm:farm", "test every board and configuration, and run the matrix"
    )
    add_filters(farm, board="B", config="C", suite="S", case="N", interpreter="VERSION")
    farm.add_argument(
        "--accept-skips",
        action="store_true",
        help="list the cases that do not fit a board in skips.jsonl",
    )
    farm.add_argument("--failed", action="store_true", help="run only what failed last time")
    farm.add_argument(
        "--all", action="store_true", help="run the matrix for every release that is not retired"
    )
    _add_comparison(farm)
    machines = farm.add_argument_group("more than one machine")
    machines.add_argument("--shard", type=_shard, metavar="I/N", help="run only this share")
    machines.add_argument(
        "--remote-cache",
        type=_url("http", "https", "grpc", "grpcs"),
        metavar="URL",
        help="share results through this cache",
    )
    machines.add_argument(
        "--remote-executor",
        type=_url("grpc", "grpcs"),
        metavar="URL",
        help="build and test on these workers",
    )
    machines.add_argument(
        "--jobs", type=within(int, 1, 2000), metavar="N", help="at once (default: two a core)"
    )

    merge = add_command(commands, "merge", "merge:merge", "join the reports of all shards")
    merge.set_defaults(packages=setup.REPORT_PACKAGES)
    merge.add_argument(
        "places", nargs="+", type=Path, metavar="DIR", help="searched for report.json"
    )
    _add_comparison(merge)


def _add_projects(commands: Commands) -> None:
    new = add_command(commands, "new", "new:new", "create a project that uses Hedgehog")
    new.set_defaults(packages=["git"])
    new.add_argument("folder", type=Path, metavar="DIR")
    source = new.add_mutually_exclusive_group()
    source.add_argument("--git", metavar="URL", help="where it gets Hedgehog (default: here)")
    source.add_argument("--archive", type=Path, metavar="FILE", help="as ./hh package writes it")
    add_command(
        commands,
        "package",
        "package:package",
        "write the source and tool archives",
        setup.PACKAGE_PACKAGES,
    )


def _add_matrix(commands: Commands) -> None:
    matrix = add_command(
        commands, "matrix", "matrix:matrix", "run every compiler against every interpreter"
    )
    add_filters(matrix, board="B", config="C", interpreter="VERSION")
    matrix.add_argument("--all", action="store_true", help="run retired releases too")
    matrix.add_argument(
        "--fleet", type=Path, metavar="UNITS.csv", help="name the compiler for each unit"
    )
    matrix.add_argument(
        "--app",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE.hl",
        help="build and test this application for the fleet",
    )
    add_defines(matrix)
    add_start_scenario(matrix)
    add_rigs(matrix, "run on the attached boards of this rig file")


def _add_release(commands: Commands) -> None:
    steps = add_group(commands, "release", "check, cut, verify, retire or withdraw a release")
    check = add_command(steps, "check", "gate:check", "judge the declared version")
    check.add_argument("commit", nargs="?", metavar="COMMIT", help="default: the working tree")
    cut = add_command(steps, "cut", "release:cut", "release a commit")
    cut.add_argument("commit", nargs="?", metavar="COMMIT", help="default: HEAD")
    add_rigs(cut, "the rig file, if it keeps its history in a place of its own")
    verify = add_command(
        steps, "verify", "release:verify", "rebuild a release with no cache, and compare"
    )
    verify.add_argument("version", metavar="VERSION")
    retire = add_command(
        steps, "retire", "release:retire", "keep a release out of the default matrix"
    )
    withdraw = add_command(steps, "withdraw", "release:withdraw", "stop recommending a release")
    withdraw.add_argument("--reason", required=True, metavar="TEXT")
    for step in (retire, withdraw):
        step.add_argument("version", metavar="VERSION", help="with no letter, all its letters")


def _add_campaign(commands: Commands) -> None:
    campaign = add_command(
        commands,
        "test-verdicts",
        "test:verdicts",
        "plant faults in a copy, and see that the farm finds each",
        setup.TEST_PACKAGES,
    )
    campaign.add_argument("--seed", type=int, metavar="N", default=1)
    for option, where, count in (
        ("--lisp", "test files", 228),
        ("--library", "the library", 30),
        ("--cc", "C and C++ suites", 32),
        ("--drivers", "a board's drivers", 21),
    ):
        campaign.add_argument(
            option,
            type=within(int, 0, 1000),
            metavar="N",
            default=count,
            help=f"faults in {where} (default: %(default)s)",
        )


def _parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="./hh",
        description="Builds Hedgehog and proves it on every board.",
        epilog="Exit status: 0 all well; 1 something failed; 2 wrong usage or input; "
        "3 a tool or board failed, so something went untested.",
        allow_abbrev=False,
    )
    add_common(top, is_top=True)
    top.add_argument("--project", type=Path, help=argparse.SUPPRESS)  # From a project's ./hh.
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    _add_farm(commands)
    _add_projects(commands)
    add_command(
        commands, "test", "test:test", "run all of Hedgehog's own checks", setup.TEST_PACKAGES
    )
    add_command(
        commands,
        "test-long",
        "test:long_campaigns",
        "run the campaigns of which test has short forms",
        setup.TEST_PACKAGES,
    )
    add_command(
        commands,
        "test-remote",
        "test:remote",
        "run the farm on a worker and through a shared cache",
        setup.REMOTE_PACKAGES,
    )
    _add_campaign(commands)
    add_command(commands, "build", "build:build", "build hhc, hhi and all firmware")

    add_program_commands(commands)
    _add_matrix(commands)
    _add_release(commands)
    add_hil(commands)
    add_appdist(commands)

    bench = add_command(
        commands, "bench", "bench:bench", "measure speed, sizes and pauses", setup.BENCH_PACKAGES
    )
    bench.add_argument("--rounds", type=within(int, 1, 100), metavar="N", default=5)

    fuzz = add_command(commands, "fuzz", "fuzz:fuzz", "run a fuzzer", setup.FUZZ_PACKAGES)
    fuzz.add_argument("target", choices=["compiler", "image", "link", "sparrow"])
    fuzz.add_argument("--seconds", type=within(int, 1, 1_000_000), metavar="N", default=900)

    add_command(commands, "bazel", "build:bazel", "run the pinned Bazel with all that follows")
    everything = [*setup.TEST_PACKAGES, *setup.BENCH_PACKAGES, *setup.FUZZ_PACKAGES]
    add_command(commands, "setup", "build:setup", "only install what is missing", everything)
    return top


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = _parser()
    # What follows the command `bazel` is Bazel's, `--help` included.
    if "bazel" in words:
        end = words.index("bazel") + 1
        arguments, unknown = parser.parse_known_args(words[:end])
        if arguments.command == "build:bazel" and not unknown:
            arguments.words = words[end:]
            return arguments
    return parser.parse_args(words)
