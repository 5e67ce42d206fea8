"""Maps the profiling firmware's counts to places in the source."""

import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hil.link.board import RigError

_NUMBER = (1 << 29) - 1
_IS_ENTRY = 1 << 29
_NODE = struct.Struct("<HHIII")


@dataclass(frozen=True)
class Probe:
    kind: str
    """`entry`, `line`, `call`, `allocation`, `arm`, `guard` or `guarded`."""
    file: str
    line: int
    function: str
    function_line: int
    ordinal: int
    """Distinguishes probes whose other fields are all equal."""


def probes_of(rows: Iterable[Sequence[Any]]) -> list[Probe]:
    seen: Counter[tuple[Any, ...]] = Counter()
    probes = []
    for kind, file, line, function, function_line in rows:
        key = kind, file, line, function, function_line
        probes.append(Probe(*key, seen[key]))
        seen[key] += 1
    return probes


@dataclass(frozen=True)
class Context:
    """A probe, and how the program came to it."""

    returns: tuple[int, ...]
    """Code offsets, from the outermost in."""
    call: Probe | None
    """For a function's entry, the call that led there, tail calls included."""
    probe: Probe


@dataclass
class Counts:
    probes: Sequence[Probe]
    times: Counter[Context] = field(default_factory=Counter)
    allocated: Counter[Context] = field(default_factory=Counter)
    _table: dict[int, tuple[int, int, int, int]] = field(default_factory=dict)

    def take(self, body: bytes) -> None:
        """Takes one record. An empty one ends a table."""
        try:
            for place, parent, key, count, size in _NODE.iter_unpack(body):
                self._table[place] = parent, key, count, size
            if not body:
                self._add_table()
        except (struct.error, LookupError) as error:
            raise RigError("the board sent a profile that is not of this program") from error

    def _add_table(self) -> None:
        for parent, key, count, size in self._table.values():
            if not count:
                continue
            keys: list[int] = []
            while parent and len(keys) < len(self._table):
                parent, above, *_ = self._table[parent]  # noqa: PLW2901
                keys.append(above)
            before = self.probes[keys.pop(0) & _NUMBER] if key & _IS_ENTRY else None
            call = before if before and before.kind == "call" else None
            context = Context(tuple(reversed(keys)), call, self.probes[key & _NUMBER])
            self.times[context] += count
            self.allocated[context] += size
        self._table.clear()

    def by_probe(self) -> Counter[Probe]:
        totals: Counter[Probe] = Counter()
        for context, count in self.times.items():
            totals[context.probe] += count
        return totals
