import random

import pytest

from versions.number import Step, Version

IN_ORDER = ["3.0.0a", "3.0.0b", "3.0.0z", "3.0.0aa", "3.0.0ab", "3.0.0az", "3.0.0ba", "3.0.1a"]
IN_ORDER += ["3.0.9a", "3.0.10a", "3.1.0a", "3.9.0a", "3.10.0a", "3.10.0a+dev", "4.0.0a"]


def test_versions_sort_by_number_and_past_z():
    shuffled = random.Random(1).sample(IN_ORDER, len(IN_ORDER))
    assert [str(version) for version in sorted(map(Version.parse, shuffled))] == IN_ORDER


@pytest.mark.parametrize("text", ["", "3.0.1", "3.0a", "3.0.01a", "3.0.1A", "3.0.1a+", "3.0.1a\n"])
def test_what_is_not_a_version_is_refused(text):
    with pytest.raises(ValueError, match="not a version"):
        Version.parse(text)


@pytest.mark.parametrize(
    ("start", "step", "taken", "lawful"),
    [
        ("3.0.0z", Step.NONE, [], "3.0.0z"),
        ("3.0.0z", Step.LETTER, [], "3.0.0aa"),
        ("3.0.9c", Step.PATCH, [], "3.0.10a"),
        ("3.9.4c", Step.MINOR, [], "3.10.0a"),
        ("3.0.0b", Step.LETTER, ["3.0.0c", "3.1.0f"], "3.0.0d"),
        ("3.0.0b", Step.PATCH, ["3.0.1a", "3.1.5a"], "3.0.2a"),
        ("3.0.0b", Step.MINOR, ["3.1.5a", "4.7.0a"], "3.2.0a"),
    ],
)
def test_a_step_passes_over_what_other_lines_took(start, step, taken, lawful):
    assert str(Version.parse(start).stepped(step, map(Version.parse, taken))) == lawful
