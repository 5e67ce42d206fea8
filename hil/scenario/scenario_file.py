"""Turns a scenario file into the list that stdlib/box.hl takes, as source text."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hil.scenario.candump import read_candump
from hil.scenario.sample import MAX_SECONDS, Sample, microseconds
from hil.scenario.time_units import UNIT_ADVICE, find_unit
from hil.scenario.trace_file import TraceOptions, read_levels
from hil.toml_table import Table, read_table
from support.text import printable

_FORMAT = 1
_MOST_BYTES_IN_AN_IMAGE = 1_800_000
_SAMPLES_IN_A_CHUNK = 16
# The key that tells the tables of a kind apart, and the highest level if it has levels.
_KINDS = {
    "analog": ("channel", 4095),
    "pin": ("pin", 1),
    "can": ("bus", 0),
    "uart": ("port", 0),
    "i2c": ("address", 0),
    "spi": ("bus", 0),
    "tcp": ("address", 0),
    "udp": ("address", 0),
}


def lisp_string(data: bytes) -> str:
    plain = re.compile(rb"[^ !#-\[\]-~]")
    return '"' + plain.sub(lambda it: b"\\%03o" % it[0][0], data).decode() + '"'


def _time(moment: int) -> str:
    return "({} {})".format(*divmod(moment, 1_000_000))


def _moment(table: Table, key: str, value: object) -> int:
    if (
        not isinstance(value, int | float)
        or isinstance(value, bool)
        or not 0 <= value < MAX_SECONDS
    ):
        table.fail(key, f"{value!r} is not a number of seconds from 0 to {MAX_SECONDS}")
    return microseconds(value)


def _written_levels(table: Table, highest: int) -> Iterator[Sample]:
    latest = 0
    for sample in table.get("samples", list):
        if not isinstance(sample, list) or len(sample) != 2:
            table.fail("samples", f"{sample!r} is not [SECONDS, LEVEL]")
        moment, level = _moment(table, "samples", sample[0]), sample[1]
        if moment < latest:
            table.fail("samples", f"the time of {sample!r} goes back")
        if type(level) is not int or not 0 <= level <= highest:
            table.fail("samples", f"the level of {sample!r} is not a whole number to {highest}")
        latest = moment
        yield Sample(moment, level.to_bytes(2))


def _recording(table: Table, key: str) -> Path:
    path = table.place(key)
    if not os.path.exists(path):
        advice = "; write / between folders" if re.search(r"[\\\x00-\x1f]", path.name) else ""
        table.fail(key, f"cannot read {printable(str(path))}: there is no such file{advice}")
    return path


def _trace_options(table: Table) -> TraceOptions:
    unit = table.get("time_unit", str, "")
    if unit and not find_unit(unit):
        table.fail("time_unit", f"time_unit must be {UNIT_ADVICE}")
    from_first_row = table.get("from_first_row", bool, False)
    return TraceOptions(
        table.get("column", str, ""),
        table.get("time_column", str, ""),
        find_unit(unit),
        table.matching("decimal", "[.,]", '"." or ","', ""),
        from_first_row if "from_first_row" in table.values else None,
    )


def _frames(table: Table) -> Iterable[Sample]:
    table.asked.add("log")
    if "log" not in table.values:
        return ()
    timestamps = table.matching("timestamps", "(?i)zero|delta", '"zero" or "delta"', "").lower()
    return read_candump(_recording(table, "log"), table.get("interface", str, ""), timestamps)


def _levels(table: Table, highest: int) -> Iterable[Sample]:
    if ("trace" in table.values) == ("samples" in table.values):
        table.fail("trace", "give either samples or trace, in lower case")
    if "trace" in table.values:
        return read_levels(_recording(table, "trace"), highest, _trace_options(table))
    return _written_levels(table, highest)


def _chunks(samples: Iterable[Sample]) -> tuple[list[bytes], int]:
    """The samples as stdlib/script.hl unpacks them, and the time of the last."""
    chunks, latest, rest = [], 0, iter(samples)
    while some := list(islice(rest, _SAMPLES_IN_A_CHUNK)):
        latest = some[-1].microseconds
        records = (
            (moment // 1_000_000).to_bytes(4)
            + (moment % 1_000_000).to_bytes(3)
            + bytes([len(value)])
            + value
            for moment, value in some
        )
        chunks.append(b"".join(records))
    return chunks, latest


def _step(table: Table, step: object) -> tuple[str, bool]:
    """Its text, and whether it makes a repeated dialogue stand for a while."""
    verb, value = (
        next(iter(step.items())) if isinstance(step, dict) and len(step) == 1 else ("", "")
    )
    if verb in ("pause", "at"):
        moment = _moment(table, "dialogue", value)
        return f"({'pause' if verb == 'pause' else 'until'} {_time(moment)})", moment > 0
    if verb == "close" and value is True:
        return "(close)", False
    action, is_hex = verb.removesuffix("_hex"), verb.endswith("_hex")
    shape = r"( *[0-9a-fA-F]{2})+ *" if is_hex else "(?s).+"
    if action not in ("say", "expect") or not (
        isinstance(value, str) and re.fullmatch(shape, value)
    ):
        table.fail(
            "dialogue",
            f"{step!r} is not a step; each has one of say, expect, say_hex or expect_hex with some "
            "text, pause or at with seconds, or close = true",
        )
    data = bytes.fromhex(value) if is_hex else value.encode()
    return f"({action} {lisp_string(data)})", action == "expect"


@dataclass
class _Converter:
    spill: Path | None
    packed_bytes: int = 0

    def entry(self, kind: str, table: Table) -> tuple[str, list[str]]:
        key, highest = _KINDS[kind]
        if kind in ("tcp", "udp"):
            name = lisp_string(table.matching(key, r".+:[1-9]\d*", '"HOST:PORT"').encode())
        elif isinstance(table.values.get(key), str) and kind in ("uart", "can"):
            shape = "a number with no quotes, or a device's name"
            name = lisp_string(table.matching(key, r"(?!\s*\d*\s*$).+", shape).encode())
        elif 0 <= table.get(key, int) < 1 << 16:
            name = str(table.values[key])
        else:
            table.fail(key, f"{key} must be from 0 to 65535")

        latest, takes_time = 0, False
        if highest or kind == "can":
            chunks, latest = _chunks(_levels(table, highest) if highest else _frames(table))
            steps = self._stored(table, chunks)
        else:
            dialogue = [_step(table, it) for it in table.get("dialogue", list, [])]
            steps, takes_time = [text for text, _ in dialogue], any(it for _, it in dialogue)
        table.asked.add("repeat")
        repeat = table.values.get("repeat", False)
        if repeat is True and takes_time:
            steps.append("(repeat)")
        elif repeat is not False:
            if repeat is True or _moment(table, "repeat", repeat) <= latest:
                table.fail(
                    "repeat", f"repeat must be a period of more than {latest / 1e6:g} seconds"
                )
            steps.append(f"(repeat {_time(microseconds(repeat))})")
        return table.finished((f"{kind} {name}", steps))

    def _stored(self, table: Table, chunks: list[bytes]) -> list[str]:
        if self.spill is not None:
            with self.spill.open("ab") as file:
                start = file.tell()
                file.writelines(len(it).to_bytes(2) + it for it in [*chunks, b""])
            return [f"(file {lisp_string(bytes(self.spill))} {start})"]
        self.packed_bytes += sum(len(it) + 12 for it in chunks)
        if self.packed_bytes > _MOST_BYTES_IN_AN_IMAGE:
            table.fail(
                "log" if "log" in table.values else "trace",
                f"the traces take over {_MOST_BYTES_IN_AN_IMAGE} bytes, which is too much for an "
                "image; shorten them and use repeat, or use ./hh run on a Linux board",
            )
        return [lisp_string(it) for it in chunks]


def scenario_source(path: Path, spill: Path | None = None) -> str:
    """The traces are in the text, or else in the file `spill`, which the program then reads."""
    top = read_table(path, _FORMAT)
    if "seconds" not in top.values:
        top.get("seconds", int)
    entries = [f"(end {_time(_moment(top, 'seconds', top.seconds('seconds', 0)))})"]
    clock = top.get("clock", int, 0)
    if not 0 <= clock < 1 << 32:
        top.fail("clock", "clock must be from 0 to 4294967295")
    entries.append(f"(clock {clock:#x})")
    converter, seen = _Converter(spill), set()
    for kind, (key, _) in _KINDS.items():
        for table in top.tables(kind):
            name, steps = converter.entry(kind, table)
            if name in seen:
                table.fail(key, f"there is already a table for {name}")
            seen.add(name)
            entries.append("(" + "\n   ".join([name, *steps]) + ")")
    return top.finished("'(" + "\n  ".join(entries) + ")")
