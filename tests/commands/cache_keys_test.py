"""Upgrading a system library invalidates cached results.

The tests fake an upgrade by editing a copy of dpkg's database.
"""

import re
import shutil
import uuid

import pytest

from support import installed
from versions.early_releases import release_options
from versions.system import build_tools


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    status = shutil.copy(installed.package_database(), tmp_path / "status")
    monkeypatch.setenv("DPKG_ADMINDIR", str(tmp_path))

    def upgraded(package):
        """Gives the package a new random version, for which the shared cache has no results."""
        version = rf"^(Package: {package}\n(?:.+\n)*?Version: .*)"
        text = re.sub(version, rf"\1+{uuid.uuid4().hex}", status.read_text(), flags=re.MULTILINE)
        status.write_text(text)

    return upgraded


def test_bazel_repeats_what_depends_on_an_upgraded_library(scratch, upgrade):
    def runs(*words):
        summary = re.search(r"\d+ process(es)?:.*", scratch.hh("bazel", *words, expect=0).stderr)
        return "sandbox" in summary[0]

    board = "--platforms=//platforms/boards/mps2-an385:platform"
    for words, other, own in (
        (["test", "//hil/run:results_test"], "nettle-dev", "python3-serial"),
        (["build", board, "//platforms/bare_metal:systick"], "libasio-dev", "libnewlib-dev"),
    ):
        runs(*words)
        upgrade(other)
        assert not runs(*words)
        upgrade(own)
        assert runs(*words)


@pytest.mark.parametrize("package", ["libnewlib-dev", "nlohmann-json3-dev", "python3-pyelftools"])
def test_a_past_release_is_built_again(upgrade, tmp_path, package):
    before = build_tools()
    upgrade("git")
    assert build_tools() == before
    upgrade(package)
    after = build_tools()
    assert after.digest != before.digest
    assert release_options(tmp_path, after) != release_options(tmp_path, before)
