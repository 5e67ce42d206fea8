import json
import subprocess

import pytest

from rules.impl.actions import finish_firmware


def finish(folder, code, budget=0, flash=None):
    (folder / "a.S").write_text(
        f".syntax unified\n.bss\n.word 0\n.text\n.global _start\n_start:\n{code}\n"
    )
    link = ["arm-none-eabi-gcc", "-march=armv7-a", "-nostdlib", "-Wl,--build-id", "a.S"]
    subprocess.run(link, cwd=folder, check=True)
    (folder / "in.json").write_text(json.dumps({"board": {"os": "none", "flash_bytes": flash}}))
    finish_firmware.main(
        {}, budget, *(folder / name for name in ("a.out", "in.json", "elf", "bin", "json"))
    )


@pytest.mark.parametrize("code", [".thumb\nnop.w\nbkpt 0xab", ".arm\nnop\nsvc 0x123456"])
def test_fault_23_firmware_that_uses_semihosting_is_not_built(tmp_path, code):
    with pytest.raises(SystemExit, match="semihosting call at 0x"):
        finish(tmp_path, code)
    assert not (tmp_path / "bin").exists()


def test_the_same_bytes_in_data_or_inside_an_instruction_are_no_call(tmp_path):
    finish(tmp_path, ".thumb\nbkpt 1\n.inst.w 0xf000beab\n.word 0xbeabbeab")
    assert (tmp_path / "bin").read_bytes().count(b"\xab\xbe") >= 3


@pytest.mark.parametrize("limit", ["budget", "flash"])
def test_firmware_over_its_budget_is_not_built(tmp_path, limit):
    finish(tmp_path, "nop")
    size = (tmp_path / "bin").stat().st_size
    finish(tmp_path, "nop", **{limit: size})
    with pytest.raises(SystemExit, match=f"takes {size} bytes of flash, over its budget"):
        finish(tmp_path, "nop", **{limit: size - 1})
