"""The coverage figure of the farm's report. A suite is run for it only if its code has changed."""

import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from support.cache import Cache, digest
from support.errors import ReportedError
from support.folders import SOURCE_ROOT, cache_folder
from support.runtime import runtime
from tools.coverage.coverage import Coverage, by_file, library_files, run_suite
from tools.profile.probes import Probe, probes_of
from tools.program.target_tools import TargetTools


def _compiled(tools: TargetTools, file: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        tools.compile(
            suite := Path(scratch, "suite"), ["--library-tests", *options], [file], SOURCE_ROOT
        )
        return suite.read_text()


def _places(file: str) -> list[tuple[str, int]]:
    """For each line, a digest of the top-level form that it is in, and its place there."""
    forms: list[list[str]] = [[]]
    for line in (SOURCE_ROOT / file).read_text().split("\n"):
        if line.startswith("("):
            forms.append([])
        forms[-1].append(line)
    places = []
    for form in forms:
        name = digest(file, form)
        places += [(name, index) for index in range(len(form))]
    return places


def _stable_names(tools: TargetTools, files: list[str]) -> dict[Probe, str]:
    """Names each probe.

    A name stays the same when lines move, and changes when the probe's own top-level form is
    edited.
    """
    places = {file: _places(file) for file in files}
    names = {}
    for probe in probes_of(json.loads(_compiled(tools, files[0], "--probes"))["probes"]):
        if probe.file in places:
            place = places[probe.file][probe.line - 1]
            line_in_function = probe.line - probe.function_line
            names[probe] = repr(
                (place, probe.kind, probe.function, probe.ordinal, line_in_function)
            )
    return names


def _hits(tools: TargetTools, names: dict[Probe, str], file: str) -> Counter[str]:
    def run(path: Path) -> None:
        counts, results = run_suite(tools, ["--library-tests"], SOURCE_ROOT, [file])
        if red := next((result for result in results if result.is_red), None):
            raise ReportedError(f"{red.case}: {red.reason}")
        hits = {names[probe]: count for probe, count in counts.items() if count and probe in names}
        path.write_text(json.dumps(hits))

    key = digest(runtime(), tools.firmware.build_id.hex(), _compiled(tools, file, "--brief", "-O0"))
    cached_file = partial(Cache(cache_folder()).get, "coverage", key, run)
    if not json.loads(cached_file().read_bytes()).keys() <= set(names.values()):
        cached_file().unlink()
    return Counter(json.loads(cached_file().read_bytes()))


def library_figure(tools: TargetTools) -> str:
    """`tools` must have the host's profiling firmware."""
    saved = tools.folder / "coverage.txt"
    if not saved.exists():
        files = library_files()
        names = _stable_names(tools, files)
        with ThreadPoolExecutor(2) as pool:
            hits: Counter[str] = sum(pool.map(partial(_hits, tools, names), files), Counter())
        found = Coverage(by_file({probe: hits[name] for probe, name in names.items()}), [])
        saved.write_text(f"{found.lines()} of lines, and {found.branches()} of branches")
    return saved.read_text()
