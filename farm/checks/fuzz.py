"""Builds one of the fuzzers in tests/fuzz, seeds its corpus, and runs it."""

import subprocess
from pathlib import Path

from farm.bazel.workspace import Workspace
from hil.run.suite import load_cases
from support.exit_status import ExitStatus
from support.folders import cache_folder
from support.terminal import say

_LONGEST_INPUT = 4096


def _seed_compiler(corpus: Path, root: Path, _: Path) -> None:
    for source in sorted(root.glob("tests/conformance/*.hl")):
        (corpus / source.name).write_bytes(source.read_bytes()[:_LONGEST_INPUT])


def _seed_image(corpus: Path, root: Path, hhc: Path) -> None:
    command: list[str | Path] = [hhc, "--board=mps2-an385", "-o", suite := corpus / "suite"]
    for options in (
        ["--library-tests", *map(str, root.glob("stdlib/*/*.hl"))],
        ["-O0", "--programs", *map(str, root.glob("tests/conformance/*.hl"))],
    ):
        subprocess.run([*command, *options], stderr=subprocess.DEVNULL, check=True)
        for case in load_cases(suite):
            if 0 < len(case.image) <= _LONGEST_INPUT:
                (corpus / case.name.replace("/", "_")).write_bytes(case.image)
    suite.unlink()


def fuzz(workspace: Workspace, target: str, seconds: int) -> ExitStatus:
    saved = workspace.root / "tests/fuzz/saved" / target
    outputs = workspace.build(f"//tests/fuzz:{target}", "//compiler:hhc")
    corpus = cache_folder() / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    if seed := {"compiler": _seed_compiler, "image": _seed_image}.get(target):
        seed(corpus, workspace.root, outputs / "compiler/hhc")
    findings = workspace.reports(name="fuzz")
    options = [f"-max_total_time={seconds}", f"-max_len={_LONGEST_INPUT}", "-timeout=120"]
    options += [f"-artifact_prefix={findings}/{target}-", "-print_final_stats=1"]
    if subprocess.call(
        [outputs / "tests/fuzz" / target, *options, corpus, saved], cwd=workspace.root
    ):
        say(f"the input is in {findings}; once it is mended, keep it in {saved}")
        return ExitStatus.FAILED
    return ExitStatus.OK
