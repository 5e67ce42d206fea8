"""`./hh profile`: exact counts by line and by function, from the profiling firmware."""

import json
import tempfile
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from farm.chosen_board import board_name
from farm.options import define_options
from farm.rendering import print_table, write_json, write_page
from farm.run import Program, run_through_link
from farm.tools import tools_for
from farm.workspace import Workspace
from hil.probes import Counts, Probe, probes_of
from hil.suite import LineTable, Place
from support.exit_status import ExitStatus
from support.terminal import say
from support.text import printable

_ROWS_SHOWN = 15
_FILES = ("profile.json", "flame.html", "callgrind.out")
_NARROWEST_FLAME = 0.001


@dataclass
class Cost:
    lines: int = 0
    bytes: int = 0
    calls: int = 0

    def add(self, other: "Cost") -> None:
        self.lines += other.lines
        self.bytes += other.bytes
        self.calls += other.calls


def _place(probe: Probe) -> Place:
    return Place(probe.file, probe.line, probe.function)


def _function(place: Place) -> Place:
    return Place(place.file, 0, place.function)


@dataclass
class Profile:
    stacks: dict[tuple[Place, ...], Cost] = field(default_factory=lambda: defaultdict(Cost))
    """From the outermost call to the line itself."""
    calls: Counter[tuple[Place, Place]] = field(default_factory=Counter)
    """By caller and callee."""

    @classmethod
    def of(cls, counts: Counts, table: LineTable) -> "Profile":
        # Of the probes on one line, the one that was passed most often stands for it.
        busiest = {
            _place(probe): probe
            for probe, _ in reversed(counts.by_probe().most_common())
            if probe.kind in ("entry", "line")
        }
        profile = cls()
        for context, times in counts.times.items():
            probe, place = context.probe, _place(context.probe)
            cost = Cost(
                times * (busiest.get(place) == probe),
                counts.allocated[context],
                times * (probe.kind == "entry"),
            )
            callers = [it for offset in context.returns for it in table.places([offset])[-1:]]
            profile.stacks[*callers, place].add(cost)
            if context.call:
                profile.calls[_function(_place(context.call)), _function(place)] += times
        return profile

    def by_line(self) -> list[tuple[Place, Cost]]:
        lines: dict[Place, Cost] = defaultdict(Cost)
        for stack, cost in self.stacks.items():
            lines[stack[-1]].add(cost)
        return sorted(lines.items(), key=lambda it: -it[1].lines)

    def by_function(self) -> list[tuple[Place, Cost, int]]:
        """Its own cost, and the lines run while it was on the stack."""
        own: dict[Place, Cost] = defaultdict(Cost)
        total: Counter[Place] = Counter()
        for stack, cost in self.stacks.items():
            own[_function(stack[-1])].add(cost)
            total.update(dict.fromkeys(map(_function, stack), cost.lines))
        return sorted(
            ((it, cost, total[it]) for it, cost in own.items()), key=lambda it: -it[1].lines
        )

    def as_json(self) -> dict[str, object]:
        return {
            "format": 1,
            "functions": [
                {"file": it.file, "function": it.function, **vars(cost), "total_lines": total}
                for it, cost, total in self.by_function()
            ],
            "lines": [
                {**vars(it), "count": cost.lines, "bytes": cost.bytes}
                for it, cost in self.by_line()
            ],
            "calls": [
                {"caller": a.function, "callee": b.function, "count": n}
                for (a, b), n in self.calls.most_common()
            ],
        }


def _callgrind(profile: Profile) -> Iterator[str]:
    def named(key: str, place: Place) -> list[str]:
        # The viewers take a name that starts with a parenthesis for a number.
        names = (
            printable(it).replace("\n", " ").lstrip("(") for it in (place.file, place.function)
        )
        return [f"{key}{kind}={name}" for kind, name in zip(("fl", "fn"), names, strict=True)]

    yield from ("# callgrind format", "version: 1", "creator: hedgehog", "events: Lines Bytes")
    for place, cost in profile.by_line():
        yield from (*named("", place), f"{place.line} {cost.lines} {cost.bytes}")
    edges: dict[tuple[Place, Place], Cost] = defaultdict(Cost)
    for stack, cost in profile.stacks.items():
        pairs = list(zip(stack, map(_function, stack[1:]), strict=False))
        for edge in set(pairs):
            edges[edge].add(Cost(cost.lines, cost.bytes, cost.calls * (edge == pairs[-1])))
    for (caller, callee), cost in edges.items():
        yield from (*named("", caller), *named("c", callee), f"calls={max(cost.calls, 1)} 0")
        yield f"{caller.line} {cost.lines} {cost.bytes}"


def _flames(profile: Profile) -> list[dict[str, object]]:
    widths: Counter[tuple[str, ...]] = Counter()
    starts: dict[tuple[str, ...], int] = {}
    done = 0
    for names, count in sorted(
        (tuple(it.function for it in stack), cost.lines) for stack, cost in profile.stacks.items()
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
            [f"{it:,}" if isinstance(it, int) else str(it) for it in row]
            for row in rows[:_ROWS_SHOWN]
        ]
        print_table(title, heads, cells)

    lines = profile.by_line()
    show(
        "Functions",
        ["function", "file", "calls", "lines run", "with callees", "bytes allocated"],
        [
            [it.function, it.file, cost.calls, cost.lines, total, cost.bytes]
            for it, cost, total in profile.by_function()
        ],
    )
    show(
        "Calls",
        ["caller", "callee", "times"],
        [[a.function, b.function, n] for (a, b), n in profile.calls.most_common()],
    )
    show("Lines", ["line", "times"], [[it, cost.lines] for it, cost in lines if cost.lines])
    show(
        "Allocation",
        ["line", "bytes"],
        [[it, cost.bytes] for it, cost in sorted(lines, key=lambda it: -it[1].bytes) if cost.bytes],
    )


def profile(workspace: Workspace, arguments: Namespace) -> int:
    folder = workspace.reports(*_FILES, name="profile")
    tools = tools_for(
        workspace, board_name(workspace, arguments), arguments.config, is_profiler=True
    )
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch, "program.hlo")
        tools.compile(image, ["-g", "--probes", *define_options(arguments)], arguments.files)
        debug = json.loads(Path(f"{image}.lines").read_bytes())
        counts = Counts(probes_of(debug["probes"]))
        try:
            status = run_through_link(
                workspace, arguments, Program(tools.firmware, image, None, counts.take)
            )
        except KeyboardInterrupt:
            say("interrupted; the profile is of the run so far")
            status = ExitStatus.UNTESTED
    found = Profile.of(counts, LineTable.of(debug))
    write_json(folder / "profile.json", found.as_json())
    write_page(folder / "flame.html", flames=_flames(found), board=tools.firmware.board)
    (folder / "callgrind.out").write_text("\n".join(_callgrind(found)) + "\n")
    print()
    _print(found)
    say(f"wrote {', '.join(_FILES)} in {folder}")
    return status
