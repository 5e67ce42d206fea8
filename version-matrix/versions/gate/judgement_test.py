from types import SimpleNamespace

import pytest

from versions.gate.changes import Change, compiler_changes
from versions.gate.judgement import Judgement
from versions.number import Step, Version

TAKEN = [Version.parse(text) for text in ("3.0.0a", "3.0.0b", "3.0.0c", "3.0.1a", "3.1.0a")]


@pytest.mark.parametrize(
    ("base", "step", "declared", "rejection_reason"),
    [
        ("3.1.0a", Step.NONE, "3.1.0a", ""),
        ("3.1.0a", Step.NONE, "3.2.0a", ""),
        ("3.1.0a", Step.NONE, "3.0.0d", "the smallest lawful version is 3.1.0a"),
        ("3.1.0a", Step.PATCH, "3.1.0z", "the smallest lawful version is 3.1.1a"),
        ("3.0.0c", Step.LETTER, "3.0.0d", ""),
        ("3.0.0b", Step.LETTER, "3.0.0c", "the smallest lawful version is 3.0.0d"),
        ("3.0.0b", Step.NONE, "3.0.0c", "that version was released from another line"),
        ("3.0.0c", Step.LETTER, "3.0.1b", "interpreter 3.0.1 belongs to another line"),
        ("3.0.0c", Step.PATCH, "3.1.0b", "interpreter 3.1.0 belongs to another line"),
        (
            "3.0.0c",
            Step.PATCH,
            "3.0.2a",
            "that would follow 3.0.1a, whose commit is not in this history",
        ),
        (
            "3.0.0b",
            Step.LETTER,
            "3.0.0d",
            "that would follow 3.0.0c, whose commit is not in this history",
        ),
        ("3.0.1a", Step.PATCH, "3.0.2a", ""),
    ],
)
def test_a_version_is_judged_against_its_own_line(base, step, declared, rejection_reason):
    changes = [Change(step, "something")]
    assert (
        Judgement(Version.parse(declared), Version.parse(base), TAKEN, changes).rejection_reason
        == rejection_reason
    )


@pytest.mark.parametrize(
    ("rebuilt", "edited", "named"),
    [
        ([], ["compiler/reach.cc"], []),
        (["compiler/back_unit.cc"], ["compiler/BUILD", "compiler/ir.h"], ["compiler/ir.h"]),
        (["compiler/back_unit.cc"], [], ["compiler/back_unit.cc"]),
        (["compiler/back_unit.cc"], ["compiler/BUILD"], ["compiler/back_unit.cc"]),
        (["vm/heap.cc"], [], ["vm/heap.cc"]),
        (
            ["compiler/back_unit.cc", "vm/heap.cc"],
            ["compiler/reach.cc"],
            ["compiler/reach.cc", "vm/heap.cc"],
        ),
    ],
)
def test_objects_say_whether_the_compiler_changed_and_edits_say_where(rebuilt, edited, named):
    before = {"compiler/back_unit.cc": "old", "vm/heap.cc": "old"}
    old = SimpleNamespace(compiler_objects=before)
    new = SimpleNamespace(compiler_objects=before | dict.fromkeys(rebuilt, "new"))
    assert compiler_changes(old, new, lambda _: edited) == [
        Change(Step.LETTER, f"the compiler changed in {source}") for source in named
    ]
