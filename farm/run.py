"""`./hh run`: compiles a program, and runs it on Linux with hhi or on a board through the link."""

import json
import os
import subprocess
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from farm.chosen_board import board_name, chosen_board
from farm.explain import Failure
from farm.options import define_options
from farm.tools import tools_for
from farm.workspace import Workspace
from hil.attempt import Ending, attempt
from hil.firmware import Firmware
from hil.scenario.record import Recorder
from hil.scenario.scenario_file import scenario_source
from hil.suite import LineTable
from hil.verdict import backtrace, describe, offenders
from support.children import tied
from support.errors import ToolError
from support.exit_status import ExitStatus
from support.terminal import say
from support.text import write_through

_LARGEST_STACK = 1 << 20  # As hhi has by default.


@dataclass(frozen=True)
class Program:
    firmware: Firmware
    image: Path
    on_output: Callable[[bytes], None] | None
    """With none, the output needs no sifting."""
    on_profile: Callable[[bytes], None] | None = None

    def fail(self, message: str, offsets: Sequence[int]) -> ExitStatus:
        lines = LineTable.of(json.loads(Path(f"{self.image}.lines").read_bytes()))
        say(backtrace(message, lines, offsets))
        return ExitStatus.FAILED


def _run_with_hhi(program: Program, hhi: Path) -> int:
    """Unlike the agent, hhi leaves the program its standard input and output."""
    report = program.image.with_suffix(".error")
    memory = program.firmware.ram_bytes - program.image.stat().st_size
    stack = min(memory // 4, _LARGEST_STACK)
    command = [*program.firmware.emulator, str(hhi), f"--report={report}", f"--stack={stack}"]
    command += [f"--heap={memory - stack}", str(program.image)]
    sifted = subprocess.PIPE if program.on_output else None
    with subprocess.Popen(tied(command), stdout=sifted) as process:
        while (
            program.on_output
            and process.stdout
            and (data := os.read(process.stdout.fileno(), 1 << 16))
        ):
            program.on_output(data)
    if process.returncode < 0:
        raise ToolError(f"hhi was killed by signal {-process.returncode}")
    for line in report.read_text().splitlines() if report.exists() else []:
        text, _, operands = line.rpartition(";")
        for failure in Failure.find(text):
            program.fail(failure.error + offenders(bytes.fromhex(operands)), failure.offsets)
    return process.returncode


def run_through_link(workspace: Workspace, arguments: Namespace, program: Program) -> int:
    image = program.image.read_bytes()
    with chosen_board(workspace, arguments, program.firmware) as (board, line_terms):
        terms = replace(
            line_terms,
            largest_stack=_LARGEST_STACK,
            on_output=program.on_output or write_through,
            on_profile=program.on_profile,
        )
        outcome = attempt(board, image, terms)
    if outcome.ending is Ending.FINISHED:
        return ExitStatus.ALL_WELL
    message = describe(outcome, terms)
    if outcome.short_of_memory:
        message += f" (the image takes {len(image)} of the board's {outcome.free_bytes} bytes)"
    return program.fail(message, outcome.offsets)


@contextmanager
def _recording(workspace: Workspace) -> Iterator[Recorder]:
    path = workspace.out / "run/record.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        recorder = Recorder(file, write_through)
        yield recorder
        recorder.finish()
    say(f"recorded {recorder.events} outputs in {path}")


def run(workspace: Workspace, arguments: Namespace) -> int:
    tools = tools_for(workspace, board_name(workspace, arguments), arguments.config)
    firmware = tools.firmware
    uses_hhi = firmware.os == "linux" and not arguments.rig

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        program = Program(firmware, scratch / "program.hlo", None)
        files = arguments.files
        if arguments.scenario:
            has_files = uses_hhi and "HH_FILES" in firmware.defines
            scenario = scenario_source(
                arguments.scenario, scratch / "traces" if has_files else None
            )
            recorder = stack.enter_context(_recording(workspace))
            (scratch / "scenario.hl").write_text(recorder.prologue(scenario))
            files = [scratch / "scenario.hl", *files]
            program = replace(program, on_output=recorder.take)

        tools.compile(program.image, ["-g", *define_options(arguments)], files)
        if uses_hhi:
            return _run_with_hhi(program, tools.hhi)
        return run_through_link(workspace, arguments, program)
