"""Exact counts by line and by function, from the profiling firmware's records."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from hil.run.suite import LineTable, Place
from tools.profile.probes import Counts, Probe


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


def function_of(place: Place) -> Place:
    return Place(place.file, 0, place.function)


@dataclass
class Profile:
    stacks: dict[tuple[Place, ...], Cost] = field(default_factory=lambda: defaultdict(Cost))
    """The cost of each call stack. A stack goes from the outermost call to the line itself."""
    calls: Counter[tuple[Place, Place]] = field(default_factory=Counter)
    """The number of calls, by caller and callee."""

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
                lines=times if busiest.get(place) == probe else 0,
                bytes=counts.allocated[context],
                calls=times if probe.kind == "entry" else 0,
            )
            callers = [
                caller for offset in context.returns for caller in table.places([offset])[-1:]
            ]
            profile.stacks[*callers, place].add(cost)
            if context.call:
                profile.calls[function_of(_place(context.call)), function_of(place)] += times
        return profile

    def by_line(self) -> list[tuple[Place, Cost]]:
        lines: dict[Place, Cost] = defaultdict(Cost)
        for stack, cost in self.stacks.items():
            lines[stack[-1]].add(cost)
        return sorted(lines.items(), key=lambda item: -item[1].lines)

    def by_function(self) -> list[tuple[Place, Cost, int]]:
        """Each function, its own cost, and the lines run while it was on the stack."""
        own: dict[Place, Cost] = defaultdict(Cost)
        total: Counter[Place] = Counter()
        for stack, cost in self.stacks.items():
            own[function_of(stack[-1])].add(cost)
            total.update(dict.fromkeys(map(function_of, stack), cost.lines))
        rows = [(function, cost, total[function]) for function, cost in own.items()]
        return sorted(rows, key=lambda row: -row[1].lines)

    def as_json(self) -> dict[str, object]:
        return {
            "format": 1,
            "functions": [
                {
                    "file": function.file,
                    "function": function.function,
                    **vars(cost),
                    "total_lines": total,
                }
                for function, cost, total in self.by_function()
            ],
            "lines": [
                {**vars(place), "count": cost.lines, "bytes": cost.bytes}
                for place, cost in self.by_line()
            ],
            "calls": [
                {"caller": caller.function, "callee": callee.function, "count": count}
                for (caller, callee), count in self.calls.most_common()
            ],
        }
