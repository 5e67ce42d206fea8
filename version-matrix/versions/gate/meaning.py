"""Finds a changed meaning: compiles a release's tests for a newer interpreter, and runs them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hil.run.results import Result, Status
from support.cache import Cache, digest
from support.errors import ToolError
from support.progress import Progress
from versions.bundle import Bundle, CompileError, Suite, Target
from versions.gate.changes import Change
from versions.matrix.trials import REFERENCE_BOARD, Trial, run_trials, suite_trial
from versions.number import Step

_MOST_CASES_NAMED = 5


def retargeted(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The description with which the old compiler writes images for the new interpreter.

    Only the stamp and the numbers of builtins and errors are new. The old constants stay, so that
    a changed value shows, and no new name can hide one that the old tests define.
    """
    known: dict[str, dict[str, Any]] = {
        it["name"]: it for it in old["builtins"] if it["number"] is not None
    }

    def row(builtin: dict[str, Any]) -> dict[str, Any]:
        if builtin["name"] in known:
            return known[builtin["name"]] | {"number": builtin["number"]}
        return builtin | {"name": f"$added-{builtin['name']}", "reserved": False}

    # The compiler also finds a builtin by its position, so each number needs a row.
    builtins = [row(it) for it in new["builtins"] if it["number"] is not None]
    builtins += [it for it in old["builtins"] if it["number"] is None]
    changed = {key: new[key] for key in ("version", "seed", "errors")} | {"builtins": builtins}
    return {key: old[key] for key in old if key not in ("firmware", "interpreter")} | changed


def _moved(trial: Trial, old: Bundle, new: Bundle, target: Target, cache: Cache) -> Trial:
    text = json.dumps(retargeted(old.description(target), new.description(target)))
    description = cache.get("suites", digest(text), lambda path: path.write_text(text))
    suite = replace(trial.suite, arguments=["--target", str(description), *trial.suite.arguments])
    return replace(
        trial,
        firmware=new.firmware[target],
        firmware_digest=new.firmware_digest(target),
        cases=old.compiled_suite(suite, target, cache),
        skips=None,  # A case that no longer fits has not changed its meaning.
    )


def _suites(old: Bundle, target: Target) -> list[Suite]:
    """Unoptimised code leaves every operation to the VM; optimised code uses other instructions."""
    suites = old.suites + old.language_suites
    if target.board != REFERENCE_BOARD:
        return suites
    return suites + [
        replace(it, arguments=[*it.arguments, level]) for it in suites for level in ("-O0", "-Os")
    ]


def meaning_changes(
    old: Bundle, new: Bundle, targets: Sequence[Target], cache: Cache, progress: Progress
) -> list[Change]:
    """A case counts only if it passes on the old interpreter, which a withdrawn one may not."""
    own = [
        (it, suite_trial(old, old, suite, it, it, cache))
        for it in targets
        for suite in _suites(old, it)
    ]
    try:
        pairs = [(trial, _moved(trial, old, new, target, cache)) for target, trial in own]
    except CompileError as error:
        return [Change(Step.MINOR, f"{old.version}'s tests no longer compile: {error}")]
    results = run_trials((after for _, after in pairs), cache, progress)
    pairs = [pair for pair in pairs if any(it.is_red for it in results[pair[1].key()])]
    results |= run_trials((before for before, _ in pairs), cache, progress)
    for result in (it for found in results.values() for it in found):
        if result.status is Status.RIG_ERROR:
            raise ToolError(f"{result.suite}/{result.case} on {result.board}: {result.reason}")

    changed: dict[str, Result] = {}
    for before, after in pairs:
        for was, now in zip(results[before.key()], results[after.key()], strict=True):
            if was.status is Status.PASSED and now.is_red:
                changed.setdefault(f"{now.suite}/{now.case}", now)
    lines = [
        f"{old.version}'s case {name} now fails on {it.board}: {it.reason}"
        for name, it in changed.items()
    ]
    more = len(lines) - _MOST_CASES_NAMED
    lines = lines[:_MOST_CASES_NAMED] + [f"{more} more of its cases fail"] * (more > 0)
    return [Change(Step.MINOR, f"a meaning changed: {it}") for it in lines]
