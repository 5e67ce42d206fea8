"""Measures speed against Lua and MicroPython, instructions, pauses, sizes and compile times."""

import re
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.counts import LOADS, PROGRAMS, Meters
from support.errors import ReportedError
from support.pages import write_json, write_page
from support.tables import print_table
from support.terminal import say
from versions.bundle import Bundle

FILES = ("bench.html", "bench.json")
LABELS = (
    "//:bundle",
    "//compiler:hhc",
    "//platforms/linux:hhi",
    "//bench:application_meter",
    "//bench:bare_vm",
    "//bench:sensors-mps2-an385.json",
    "//bench:meter",
)
Command = Sequence[str | Path]
_SCALED_DOWN_BY = 80


@dataclass
class Table:
    title: str
    heads: list[str]
    rows: list[list[str | int | float]] = field(default_factory=list)
    bars: list[int] = field(default_factory=list)
    """The indices of the columns that the page draws as bars."""

    def print(self) -> None:
        rows = (
            [cell if isinstance(cell, str) else f"{cell:,}" for cell in row] for row in self.rows
        )
        print_table(self.title, self.heads, rows)


def _seconds(command: Command, expected: bytes) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    elapsed = time.perf_counter() - start
    if done.returncode != 0 or done.stdout != expected:
        raise ReportedError(
            f"{command[-1]} printed {done.stdout + done.stderr!r}, not {expected!r}"
        )
    return elapsed


def _medians(commands: Sequence[Command], expected: bytes, rounds: int) -> list[float]:
    times = [[_seconds(command, expected) for command in commands] for _ in range(rounds)]
    return list(map(statistics.median, zip(*times, strict=True)))


def _speed(
    meters: Meters, sources: list[Path], micropython: Path, scratch: Path, rounds: int
) -> Table:
    heads = ["program", "hhi", "lua5.4", "MicroPython", "hhi / Lua", "MicroPython / Lua"]
    table = Table(f"Median seconds of {rounds} interleaved rounds", heads, bars=[4, 5])
    ratios = []
    for source in sources:
        say(f"timing {source.stem}")
        (scratch / "a.hlo").write_bytes(meters.image(source))
        commands: list[Command] = [
            [meters.folder / "platforms/linux/hhi", scratch / "a.hlo"],
            ["lua5.4", source.with_suffix(".lua")],
            [micropython, source.with_suffix(".py")],
        ]
        ours, lua, python = _medians(commands, source.with_suffix(".out").read_bytes(), rounds)
        ratios.append((ours / lua, python / lua))
        table.rows.append(
            [
                source.stem,
                *(round(seconds, 3) for seconds in (ours, lua, python)),
                *(round(ratio, 2) for ratio in ratios[-1]),
            ]
        )
    means = (
        statistics.geometric_mean(column) for column in zip(*ratios[: len(PROGRAMS)], strict=True)
    )
    table.rows.insert(
        len(PROGRAMS), ["geometric mean of those", "", "", "", *(round(mean, 2) for mean in means)]
    )
    return table


def _instructions(meters: Meters, sources: list[Path], scratch: Path) -> Table:
    """Each program's output is checked against Lua's for the same, smaller REPEAT."""
    heads = ["program", "image bytes", "REPEAT", "instructions", "in collections, %"]
    table = Table("Cortex-M3, counted under QEMU", heads)
    for source in sources:
        say(f"counting {source.stem}")
        (repeat,) = re.findall(r"\(set REPEAT (\d+)\)", source.read_text())
        fewer = int(repeat) // _SCALED_DOWN_BY
        for suffix in (".hl", ".lua"):
            text = re.sub(
                rf"(REPEAT\W+){repeat}", rf"\g<1>{fewer}", source.with_suffix(suffix).read_text()
            )
            (scratch / f"a{suffix}").write_text(text)
        run = meters.run_on_cortex_m3(scratch / "a.hl")
        _seconds(["lua5.4", scratch / "a.lua"], run.output)
        share = round(100 * sum(run.pauses) / run.instructions)
        table.rows.append([source.stem, len(meters.image(source)), fewer, run.instructions, share])
    return table


def _pauses(meters: Meters, source: Path) -> list[Table]:
    summary = Table(
        "Pauses on Cortex-M3, in instructions",
        ["what is live", "bytes", "pauses", "median", "99.9%", "longest"],
    )
    histograms = []
    for load, options in LOADS.items():
        say(f"collecting {load}")
        run = meters.run_on_cortex_m3(source, options)
        summary.rows.append(
            [load, int(run.output.split()[0]), len(run.pauses), *map(run.pause_at, (0.5, 0.999, 1))]
        )
        counts = Counter(1 << (pause - 1).bit_length() for pause in run.pauses)
        histograms.append(
            Table(
                f"Pauses with {load}",
                ["at most", "pauses"],
                [[*bucket] for bucket in sorted(counts.items())],
                [1],
            )
        )
    return [summary, *histograms]


def _threads(meters: Meters, root: Path) -> Table:
    heads = ["written with", "instructions", "stack", "heap", "image"]
    table = Table("An hour of the compressor monitor on Cortex-M3", heads, bars=[1])
    for style in ("machines", "threads"):
        needs = meters.compressor(root, style)
        table.rows.append([style, needs.instructions, needs.stack, needs.heap, needs.image])
    return table


def _sizes(meters: Meters) -> Table:
    table = Table("Bytes that the test firmware takes", ["board", "flash", "RAM"])
    table.rows += [
        [str(target), firmware.flash_used, firmware.ram_used]
        for target, firmware in Bundle(meters.folder / "bundle").firmware.items()
    ]
    table.rows.append(["the minimal VM alone, Cortex-M3", meters.vm_bytes(), ""])
    return table


def _program_of(lines: int) -> str:
    """Generates a program of ten-line functions, all of which are reachable."""
    function = """(def (f{n} x state)
  (set key 'k{key})
  (set y (+ (* x {n}) (or (dict-get state key) 0)))
  (def (step z) (- z y))
  (cond (< y 0) (f{before} (step x) state)
        (= y {n}) (strcat "unit " (itoa y 10))
        (> y 9999) (f{half} (car (map step (list x y))) state)
        (do (pr "at " key)
            (dict-set state key
                      (max x y)))))
"""
    count = lines // 10
    text = "".join(
        function.format(n=index, key=index % 500, before=index - 1, half=index // 2)
        for index in range(1, count + 1)
    )
    return f"(def (f0 x state) x)\n{text}(f{count} (available-mem) nil)\n"


def _compile_times(meters: Meters, scratch: Path, rounds: int) -> Table:
    sizes = (10, 10_000, 100_000)
    for lines in sizes:
        (scratch / f"{lines}.hl").write_text(_program_of(lines))
    commands = [
        [meters.folder / "compiler/hhc", "-o", scratch / "a.hlo", scratch / f"{lines}.hl"]
        for lines in sizes
    ]
    times = _medians([tuple(map(str, command)) for command in commands], b"", rounds)
    return Table(
        "Compile times",
        ["lines", "milliseconds"],
        [[lines, round(1000 * seconds)] for lines, seconds in zip(sizes, times, strict=True)],
    )


def measure_all(outputs: Path, micropython: Path, rounds: int, folder: Path) -> None:
    """`outputs` is where Bazel has built `LABELS`. Writes `FILES` in `folder`."""
    meters = Meters(outputs)
    home = Path(__file__).parent
    sources = [
        *(home / f"programs/{name}.hl" for name in PROGRAMS),
        *sorted(home.glob("applications/*.hl")),
    ]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tables = [
            _speed(meters, sources, micropython, scratch, rounds),
            _instructions(meters, sources, scratch),
            *_pauses(meters, home / "programs/pauses.hl"),
            _threads(meters, home.parent),
            _sizes(meters),
            _compile_times(meters, scratch, rounds),
        ]
    for table in tables:
        table.print()
    write_json(folder / "bench.json", {"format": 1, "tables": [vars(table) for table in tables]})
    write_page(folder / "bench.html", home / "templates", tables=tables)
    say(f"the charts are in {folder / 'bench.html'}")
