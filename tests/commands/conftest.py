import json

import pytest

from support.folders import cache_folder
from tests.commands.project import ROOT, Project, Scratch


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    """This checkout. Tests do not change it."""
    return Project(ROOT, tmp_path_factory.mktemp("out"), cache_folder().parent)


@pytest.fixture(scope="session")
def bundle(tree):
    tree.hh("bazel", "build", "//:bundle", expect=0)
    folder = tree.bazel_info("bazel-bin") + "/bundle"
    with open(folder + "/manifest.json") as manifest:
        return folder, json.load(manifest)


@pytest.fixture(scope="session")
def small_copy(tmp_path_factory):
    suites = ["avl", "binary", "dict", "integer", "list", "queue", "string"]
    with Scratch.create(tmp_path_factory.mktemp("small"), {"host", "mps2-an385"}, suites) as copy:
        yield copy, copy.git("rev-parse", "HEAD")


@pytest.fixture
def scratch(small_copy):
    """A copy with two boards, few suites and no releases. Its Bazel server lasts between tests."""
    copy, first_commit = small_copy
    copy.reset(first_commit)
    return copy


@pytest.fixture(scope="session")
def released_copy(tmp_path_factory):
    with Scratch.create(tmp_path_factory.mktemp("released"), {"host"}, ["queue"]) as copy:
        yield copy, copy.cut("3.7.9z")


@pytest.fixture
def released(released_copy):
    """A copy with only the host, which has just released 3.7.9z."""
    copy, commit = released_copy
    copy.reset(commit)
    return copy
