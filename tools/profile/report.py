"""Profiles a program, and shows the result in the terminal, as a flame graph and for callgrind."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from hil.run.suite import LineTable, Place
from support.exit_status import ExitStatus
from support.pages import write_json, write_page
from support.tables import print_table
from support.terminal import say
from support.text import printable
from tools.profile.probes import Counts, probes_of
from tools.profile.profile import Cost, Profile, function_of
from tools.program.board_choice import RigUnit
from tools.program.run import CompiledProgram, run_through_link
from tools.program.target_tools import UserProgram, define_options

_TEMPLATES = Path(__file__).parent / "templates"
_ROWS_SHOWN = 15
FILES = ("profile.json", "flame.html", "callgrind.out")
_NARROWEST_FLAME = 0.001


def _callgrind(profile: Profile) -> Iterator[str]:
    def named(key: str, place: Place) -> list[str]:
        # The viewers take a name that starts with a parenthesis for a number.
        names = (
            printable(text).replace("\n", " ").lstrip("(") for text in (place.file, place.function)
        )
        return [f"{key}{kind}={name}" for kind, name in zip(("fl", "fn"), names, strict=True)]

    yield from ("# callgrind format", "version: 1", "creator: hedgehog", "events: Lines Bytes")
    for place, cost in profile.by_line():
        yield from (*named("", place), f"{place.line} {cost.lines} {cost.bytes}")
    edges: dict[tuple[Place, Place], Cost] = defaultdict(Cost)
    for stack, cost in profile.stacks.items():
        pairs = list(zip(stack, map(function_of, stack[1:]), strict=False))
        for edge in set(pairs):
            calls = cost.calls if edge == pairs[-1] else 0
            edges[edge].add(Cost(cost.lines, cost.bytes, calls))
    for (caller, callee), cost in edges.items():
        yield from (*named("", caller), *named("c", callee), f"calls={max(cost.calls, 1)} 0")
        yield f"{caller.line} {cost.lines} {cost.bytes}"


def _flames(profile: Profile) -> list[dict[str, object]]:
    widths: Counter[tuple[str, ...]] = Counter()
    starts: dict[tuple[str, ...], int] = {}
    done = 0
    for names, count in sorted(
        (tuple(place.function for place in stack), cost.lines)
        for stack, cost in profile.stacks.items()
    ):
        for depth in range(1, len(names) + 1):
            starts.setdefault(names[:depth], done)
            widths[names[:depth]] += count
        done += count
    return [
        {
            "name": names[-1],
            "depth": len(names) - 1,
            "count": count,
            "left": 100 * starts[names] / done,
            "width": 100 * count / done,
        }
        for names, count in widths.items()
        if count > done * _NARROWEST_FLAME
    ]


def _print(profile: Profile) -> None:
    def show(title: str, heads: list[str], rows: list[list[object]]) -> None:
        cells = [
            [f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row]
            for row in rows[:_ROWS_SHOWN]
        ]
        print_table(title, heads, cells)

    lines = profile.by_line()
    show(
        "Functions",
        ["function", "file", "calls", "lines run", "with callees", "bytes allocated"],
        [
            [function.function, function.file, cost.calls, cost.lines, total, cost.bytes]
            for function, cost, total in profile.by_function()
        ],
    )
    show(
        "Calls",
        ["caller", "callee", "times"],
        [
            [caller.function, callee.function, count]
            for (caller, callee), count in profile.calls.most_common()
        ],
    )
    show("Lines", ["line", "times"], [[place, cost.lines] for place, cost in lines if cost.lines])
    show(
        "Allocation",
        ["line", "bytes"],
        [
            [place, cost.bytes]
            for place, cost in sorted(lines, key=lambda item: -item[1].bytes)
            if cost.bytes
        ],
    )


def profile_program(source: UserProgram, rig_unit: RigUnit | None, folder: Path) -> int:
    """`source.tools` must have the profiling firmware. Writes `FILES` in `folder`."""
    tools = source.tools
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "program.hlo")
        tools.compile(image, ["-g", "--probes", *define_options(source.defines)], source.files)
        debug = json.loads(Path(f"{image}.lines").read_bytes())
        counts = Counts(probes_of(debug["probes"]))
        try:
            status = run_through_link(
                CompiledProgram(tools.firmware, image, None, counts.take), rig_unit
            )
        except KeyboardInterrupt:
            say("interrupted; the profile is of the run so far")
            status = ExitStatus.UNTESTED
    profile = Profile.of(counts, LineTable.of(debug))
    write_json(folder / "profile.json", profile.as_json())
    write_page(
        folder / "flame.html", _TEMPLATES, flames=_flames(profile), board=tools.firmware.board
    )
    (folder / "callgrind.out").write_text("\n".join(_callgrind(profile)) + "\n")
    print()
    _print(profile)
    say(f"wrote {', '.join(FILES)} in {folder}")
    return status
