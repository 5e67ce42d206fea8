"""Runs programs on recorded inputs, to see what they get from the files."""

import io
import subprocess
from pathlib import Path

import pytest

from tools.scenario.record import Recorder
from tools.scenario.scenario_file import scenario_source

DATA = Path("tools/scenario/testdata")


@pytest.fixture(params=["in the image", "in a file"])
def replay(request, tmp_path):
    def replay(program, scenario):
        spill = tmp_path / "traces" if request.param == "in a file" else None
        source = scenario_source(DATA / scenario, spill)
        (tmp_path / "box.hl").write_text(Recorder(io.StringIO(), print).prologue(source))
        image = tmp_path / "a.hlo"
        subprocess.run(
            ["compiler/hhc", "-o", image, tmp_path / "box.hl", DATA / program], check=True
        )
        printed = subprocess.check_output(["platforms/linux/hhi", image], text=True, timeout=60)
        return printed.splitlines()

    return replay


def test_microseconds_in_windows_1252_are_microseconds(replay):
    assert replay("trace.hl", "trace.toml") == ["after 2 ms: 3", "after 1500 s: 3"]


def test_the_frames_around_an_error_frame_arrive(replay):
    assert replay("dump.hl", "error.toml") == [
        "0 00 00 02 a4 [11 22 33]",
        "200000 98 ee ff 21 [01 02 03 04 05 06 07 08]",
    ]
