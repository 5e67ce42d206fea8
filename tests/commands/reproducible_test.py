"""Builds a copy in another folder with no cache, and checks that the outputs are identical."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.commands.project import Scratch

# This sample covers each toolchain and each kind of firmware.
FIRMWARE = [
    ("bluegiga", "minimal"),
    ("host", "full"),
    ("microbit", "field"),
    ("powerpc", "minimal"),
]


def assert_same_images(here, there, manifest):
    def compiled(folder, suite):
        command = [f"{folder}/bin/hhc", "-o", "/dev/stdout", *suite["arguments"]]
        return subprocess.check_output(command, cwd=f"{folder}/sources")

    for suite in manifest["suites"]:
        assert compiled(here, suite) == compiled(there, suite) != b""


def test_another_folder_gives_the_same_compiler_images_and_sample_of_firmware(bundle, tmp_path):
    here, manifest = bundle
    labels = [f"//platforms/boards/{board}:{kind}" for board, kind in FIRMWARE]
    with Scratch.create(tmp_path) as copy:
        copy.hh("bazel", "build", "--disk_cache=", "//:bundle_without_firmware", *labels, expect=0)
        outputs = Path(copy.bazel_info("bazel-bin"))
        there = outputs / "bundle_without_firmware"
        assert (there / "bin/hhc").read_bytes() == Path(here, "bin/hhc").read_bytes()
        assert_same_images(here, there, manifest)
        for board, kind in FIRMWARE:
            (original,) = Path(here).glob(f"fi*/{board}-{kind}.elf")
            rebuilt = outputs / "platforms/boards" / board / original.name
            assert rebuilt.read_bytes() == original.read_bytes()


@pytest.mark.long
def test_another_folder_gives_the_same_bundle(bundle, tmp_path):
    here, manifest = bundle
    with Scratch.create(tmp_path) as copy:
        copy.hh("bazel", "build", "--disk_cache=", "//:bundle", expect=0)
        there = copy.bazel_info("bazel-bin") + "/bundle"
        assert json.loads(Path(there, "manifest.json").read_bytes()) == manifest
        assert "firmware/microbit-full.bin" in manifest["sha256"]
        assert_same_images(here, there, manifest)
