"""The coverage figure of the farm's report. A suite is run for it only if its code has changed."""

import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from support.cache import Cache, digest
from support.errors import ReportedError
from support.folders import HOME, cache_folder
from support.runtime import runtime
from tools.coverage.coverage import Coverage, by_file, library_files, run_suite
from tools.profile.probes import Probe, probes_of
from tools.program.target_tools import TargetTools


def _compiled(tools: TargetTools, file: str, *options: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        tools.compile(suite := Path(scratch, "suite"), ["--library-tests", *options], [file], HOME)
        return suite.read_text()


def _places(file: str) -> list[tuple[str, int]]:
    """For each line, a digest of the top-level form that it is in, and its place there."""
    forms: list[list[str]] = [[]]
    for line in (HOME / file).read_text().split("\n"):
        forms += [[]] * line.startswith("(")
        forms[-1].append(line)
    return [
        (name, at) for form in forms for name in [digest(file, form)] for at in range(len(form))
    ]


def _lasting_names(tools: TargetTools, files: list[str]) -> dict[Probe, str]:
    """A probe keeps such a name when lines move, and loses it when its own form is edited."""
    places = {file: _places(file) for file in files}
    return {
        it: repr(
            (
                places[it.file][it.line - 1],
                it.kind,
                it.function,
                it.ordinal,
                it.line - it.function_line,
            )
        )
        for it in probes_of(json.loads(_compiled(tools, files[0], "--probes"))["probes"])
        if it.file in places
    }


def _hits(tools: TargetTools, names: dict[Probe, str], file: str) -> Counter[str]:
    def run(path: Path) -> None:
        counts, results = run_suite(tools, ["--library-tests"], HOME, [file])
        if red := next((it for it in results if it.is_red), None):
            raise ReportedError(f"{red.case}: {red.reason}")
        path.write_text(json.dumps({names[it]: n for it, n in counts.items() if n and it in names}))

    key = digest(runtime(), tools.firmware.build_id.hex(), _compiled(tools, file, "--brief", "-O0"))
    kept = partial(Cache(cache_folder()).get, "coverage", key, run)
    if not json.loads(kept().read_bytes()).keys() <= set(names.values()):
        kept().unlink()
    return Counter(json.loads(kept().read_bytes()))


def library_figure(tools: TargetTools) -> str:
    """`tools` must have the host's profiling firmware."""
    saved = tools.folder / "coverage.txt"
    if not saved.exists():
        files = library_files()
        names = _lasting_names(tools, files)
        with ThreadPoolExecutor(2) as pool:
            hits: Counter[str] = sum(pool.map(partial(_hits, tools, names), files), Counter())
        found = Coverage(by_file({probe: hits[name] for probe, name in names.items()}), [])
        saved.write_text(f"{found.lines()} of lines, and {found.branches()} of branches")
    return saved.read_text()
