"""`./hh check`: runs the `def-test` cases of a user's files."""

import tempfile
from argparse import Namespace
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from farm.chosen_board import board_name, chosen_board
from farm.options import define_options
from farm.report import Tally
from farm.skips import listed_skips
from farm.tools import tools_for
from farm.workspace import Workspace
from hil.firmware import Firmware
from hil.fit import Reference
from hil.results import Result, Status, exit_status
from hil.runner import SuiteRun
from hil.skips import allow_skips
from hil.suite import Case, load_cases
from qemu.direct import quickest_board
from support.errors import InputError
from support.exit_status import ExitStatus
from support.options import check_known
from support.terminal import say
from support.text import printable


def print_result(result: Result) -> None:
    if result.status is not Status.PASSED:
        head = f"{result.file}:{result.line}: {result.case}: {result.status}: {result.reason}"
        print(printable("\n  at ".join([head, *result.backtrace])), flush=True)


def _allow_listed_skips(workspace: Workspace, firmware: Firmware, cases: list[Case]) -> list[Case]:
    """These files are in no suite, so a skip counts if it is listed for its file."""
    by_file = defaultdict(list)
    for skip in listed_skips(workspace):
        if (skip.board, skip.config) == (firmware.board, firmware.config):
            by_file[(workspace.root / skip.file).resolve()].append(skip)
    return [allow_skips([case], by_file[Path(case.place.file).resolve()])[0] for case in cases]


def _for_no_board(skipped: Result) -> Result:
    reason = f"no board compiles it: it is {skipped.reason}; correct the name, or give it with -D"
    return replace(skipped, status=Status.FAILED, reason=reason)


def check(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    tools = tools_for(workspace, board_name(workspace, arguments), arguments.config)
    host = tools_for(workspace, "host", "minimal" if arguments.config == "minimal" else "full")
    options = ["--tests", *define_options(arguments)]
    with tempfile.TemporaryDirectory() as scratch:
        suite = Path(scratch, "suite")
        tools.compile(suite, options, arguments.files)
        cases = load_cases(suite)
        on_host = cases if host == tools else []
        # With an extension, or if it is for this board alone, no case can be measured on the host.
        with suppress(InputError):
            if host.firmware.config == arguments.config and host != tools:
                host.compile(suite, options, arguments.files, is_quiet=True)
                on_host = load_cases(suite)
    check_known("case", arguments.case, [it.name for it in cases])
    chosen = [it for it in cases if not arguments.case or it.name in arguments.case]
    chosen = _allow_listed_skips(workspace, tools.firmware, chosen)

    results = []
    with (
        chosen_board(workspace, arguments, tools.firmware) as (board, terms),
        quickest_board(host.firmware) as large,
    ):
        run = SuiteRun(
            "check",
            board,
            Reference(large, on_host),
            replace(terms, seconds=arguments.seconds),
        )
        for case, result in zip(chosen, run.run(chosen), strict=True):
            results.append(_for_no_board(result) if case.is_for_no_board else result)
            print_result(results[-1])
        print(f"{Tally(results)} on {board.firmware.board}" + " (emulated)" * board.emulated)
    if all(it.status is Status.SKIPPED for it in results):
        say("nothing was tested")
        return ExitStatus.UNTESTED
    return exit_status(results)
