"""Finds a changed meaning: compiles a release's tests for a newer interpreter, and runs them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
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
        builtin["name"]: builtin for builtin in old["builtins"] if builtin["number"] is not None
    }

    def row(builtin: dict[str, Any]) -> dict[str, Any]:
        if builtin["name"] in known:
            return known[builtin["name"]] | {"number": builtin["number"]}
        return builtin | {"name": f"$added-{builtin['name']}", "reserved": False}

    # The compiler also finds a builtin by its position, so each number needs a row.
    builtins = [row(builtin) for builtin in new["builtins"] if builtin["number"] is not None]
    builtins += [builtin for builtin in old["builtins"] if builtin["number"] is None]
    changed = {key: new[key] for key in ("version", "seed", "errors")} | {"builtins": builtins}
    return {key: old[key] for key in old if key not in ("firmware", "interpreter")} | changed


def _on_new_interpreter(
    trial: Trial, old: Bundle, new: Bundle, target: Target, cache: Cache
) -> Trial:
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
        replace(suite, arguments=[*suite.arguments, level])
        for suite in suites
        for level in ("-O0", "-Os")
    ]


def meaning_changes(
    old: Bundle, new: Bundle, targets: Sequence[Target], cache: Cache, progress: Progress
) -> list[Change]:
    """Finds the old release's cases that fail on the new interpreter.

    A case counts only if it passes on the old one, since a withdrawn release may fail its own
    tests.
    """
    own = [
        (target, suite_trial(old, old, suite, target, target, cache))
        for target in targets
        for suite in _suites(old, target)
    ]
    try:
        pairs = [
            (trial, _on_new_interpreter(trial, old, new, target, cache)) for target, trial in own
        ]
    except CompileError as error:
        return [Change(Step.MINOR, f"{old.version}'s tests no longer compile: {error}")]
    results = run_trials((after for _, after in pairs), cache, progress)
    pairs = [
        (before, after)
        for before, after in pairs
        if any(result.is_red for result in results[after.key()])
    ]
    results |= run_trials((before for before, _ in pairs), cache, progress)
    for result in chain.from_iterable(results.values()):
        if result.status is Status.RIG_ERROR:
            raise ToolError(f"{result.suite}/{result.case} on {result.board}: {result.reason}")

    changed: dict[str, Result] = {}
    for before, after in pairs:
        for was, now in zip(results[before.key()], results[after.key()], strict=True):
            if was.status is Status.PASSED and now.is_red:
                changed.setdefault(f"{now.suite}/{now.case}", now)
    lines = [
        f"{old.version}'s case {name} now fails on {result.board}: {result.reason}"
        for name, result in changed.items()
    ]
    more = len(lines) - _MOST_CASES_NAMED
    if more > 0:
        lines = [*lines[:_MOST_CASES_NAMED], f"{more} more of its cases fail"]
    return [Change(Step.MINOR, f"a meaning changed: {line}") for line in lines]
