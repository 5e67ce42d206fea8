"""The rules of docs/architecture.md that Bazel's own tests cannot check."""

from collections import defaultdict
from pathlib import Path

SOURCE_SUFFIXES = {".S", ".bzl", ".cc", ".h", ".hl", ".py"}
MOST_SOURCES_IN_A_FOLDER = 22


def sources_of(project):
    paths = map(Path, project.git("ls-files").splitlines())
    return [
        path
        for path in paths
        if path.suffix in SOURCE_SUFFIXES
        and path.parts[0] != "tests"
        and not path.stem.endswith("_test")
    ]


def test_no_folder_has_many_more_than_twenty_sources(tree):
    """A header and its source count as one."""
    stems = defaultdict(set)
    for path in sources_of(tree):
        stems[path.parent].add(path.stem)
    assert [folder for folder in stems if len(stems[folder]) > MOST_SOURCES_IN_A_FOLDER] == []


def test_bazel_sees_every_python_source(tree):
    """Visibility cannot restrict a file that is in no target. The benchmarks are only data."""
    labels = tree.hh("bazel", "query", 'labels(srcs, kind("py_", //...))', expect=0).stdout.split()
    known = {Path(label.lstrip("/").replace(":", "/")) for label in labels}
    python = {path for path in sources_of(tree) if path.suffix == ".py"}
    assert {str(path.parent) for path in python - known} == {"bench/applications", "bench/programs"}


def test_a_folder_cannot_depend_on_one_above_it(scratch):
    scratch.edit("hil/run/BUILD", '"//hil/link"', '"//hil/link", "//farm"')
    assert "not visible" in scratch.hh("bazel", "build", "//hil/run", expect=1).stderr
