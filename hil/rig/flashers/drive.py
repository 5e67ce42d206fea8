"""Flashes a unit by copying the firmware to the USB drive of its DAPLink or ST-LINK probe."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from voluptuous import Required

from hil.link.board import RigError
from hil.rig.flasher import FlashContext, Flasher
from hil.run.verdict import show
from support.files.toml_schema import Validator, path_from, text_like


@dataclass(frozen=True)
class Drive(Flasher):
    kind = "drive"
    needs_reset_after_flash = True

    path: Path
    name: str = "firmware.bin"

    @classmethod
    def schema(cls, folder: Path) -> dict[Any, Validator]:
        return {
            Required("path"): path_from(folder),
            "name": text_like(r"\w[\w.-]*", "a file's name"),
        }

    def flash(self, elf: Path, context: FlashContext) -> None:
        try:
            self._copy(elf.with_suffix(".bin"), context)
        except OSError as error:
            raise RigError(f"the board's drive failed: {error}") from error

    def _copy(self, binary: Path, context: FlashContext) -> None:
        copy, failure_report = self.path / self.name, self.path / "FAIL.TXT"
        context.commands.run(["dd", f"if={binary}", f"of={copy}", "bs=1M", "conv=fsync"])
        # DAPLink unmounts the drive, and mounts it again without the file once it has flashed.
        # Other probes leave the file there. For those, the whole time limit is waited out.
        deadline = time.monotonic() + context.port_seconds
        while time.monotonic() < deadline and not context.commands.stop.wait(0.05):
            if not copy.exists() and any(self.path.glob("*")):
                break
        if failure_report.exists():
            raise RigError(f"the board wrote {failure_report}: {show(failure_report.read_bytes())}")

    def faults(self) -> Iterator[str]:
        if not (self.path.is_dir() and os.access(self.path, os.W_OK)):
            yield f"cannot write to the drive {self.path}; mount it there for this user"

    def conflict_with(self, other: Self) -> str:
        return "drive" if self == other else ""
