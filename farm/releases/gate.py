"""`./hh release check`."""

import subprocess
from functools import partial
from pathlib import Path

from farm.bazel.releases import Releases, open_releases
from farm.bazel.workspace import Workspace
from support.errors import ReportedError
from support.exit_status import ExitStatus
from support.progress import ProgressBar
from support.text import printable
from versions.bundle import Bundle
from versions.gate.judgement import Gate, Judgement
from versions.history import alterations
from versions.number import Step
from versions.releases import default_boards

_MOST_PRINTED = 50


def _library_forms(workspace: Workspace, file: Path) -> bytes:
    tool = workspace.build("//compiler:library_forms") / "compiler/library_forms"
    done = subprocess.run([tool, file], capture_output=True, check=False)
    if done.returncode != 0:
        raise ReportedError(done.stderr.decode(errors="replace").strip())
    return done.stdout


def _print(judgement: Judgement) -> None:
    if judgement.base is None:
        print("Nothing has been released from this line.")
        return
    print(
        f"Since {judgement.base}:"
        if judgement.changes
        else f"Nothing since {judgement.base} needs a step."
    )
    for step in reversed(Step):
        lines = [change.what for change in judgement.changes if change.step is step]
        more = len(lines) - _MOST_PRINTED
        if more > 0:
            lines = [*lines[:_MOST_PRINTED], f"and {more} more"]
        for line in lines:
            print(printable(f"  {step.name.lower()}: {line}"))
    if judgement.changes and judgement.edited:
        print(printable(f"  edited: {', '.join(judgement.edited)}"))


def passes_gate(releases: Releases, bundle: Bundle, commit: str | None) -> bool:
    """Judges a bundle's version, and prints the reasons.

    The bundle was built from `commit`, or from the working tree if that is None.
    """
    forms = partial(_library_forms, releases.workspace)
    gate = Gate(
        releases.ledger, releases.builder, default_boards(), forms, ProgressBar("old tests")
    )
    altered = alterations(releases.repository)
    for alteration in altered:
        print(printable(f"REFUSED: {alteration}"))
    if altered:
        return False
    judgement = gate.judge(bundle, commit)
    _print(judgement)
    if judgement.rejection_reason:
        print(
            f"REFUSED: version.bzl declares {judgement.declared}, but {judgement.rejection_reason}"
        )
    else:
        smallest = judgement.smallest_allowed
        print(f"LAWFUL: {judgement.declared}; the smallest lawful version is {smallest}")
    return not judgement.rejection_reason


def check(workspace: Workspace, revision: str | None = None) -> ExitStatus:
    """Judges a commit, or by default the working tree."""
    with open_releases(workspace) as releases:
        commit = releases.repository.commit_of(revision) if revision else None
        bundle = releases.builder.bundle_at(commit, str(revision)) if commit else releases.tree
        return ExitStatus.OK if passes_gate(releases, bundle, commit) else ExitStatus.FAILED
