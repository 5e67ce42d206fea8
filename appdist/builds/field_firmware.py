"""A board's field firmware, and emulated units that run it."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from appdist.admin.interpreters import choose_release
from appdist.admin.processes import running
from hil.link.firmware import Firmware
from qemu.emulator import Emulator
from qemu.emulators import emulator_for
from support.errors import ReportedError
from versions.builds import compare
from versions.releases import PastReleases, default_boards


@dataclass(frozen=True)
class FieldFirmware:
    elf: Path

    @property
    def board(self) -> dict[str, Any]:
        return dict(json.loads(self.elf.with_suffix(".json").read_bytes())["board"])

    @property
    def is_linux(self) -> bool:
        return bool(self.board["os"] == "linux")

    @property
    def _emulator(self) -> Emulator:
        return emulator_for(Firmware.load(self.elf.with_suffix(".json")))

    def line_to(self, port: int) -> str:
        """The line by which an emulated unit reaches this port on loopback."""
        return self._emulator.field_line(port)

    @contextmanager
    def emulated(
        self,
        page: Path,
        port: int,
        store: Path | None = None,
        options: Sequence[str] = (),
        output: IO[bytes] | int = subprocess.DEVNULL,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """Starts a unit with no application. If its line is the console, that goes to `port`."""
        command = self._emulator.field_command(
            page, self.board["provisioning_origin"], port, options
        )
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("HEDGEHOG_")
        }
        if store:
            environment["HEDGEHOG_STORE"] = str(store)
        with running(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
        ) as process:
            yield process


def released_firmware(
    releases: PastReleases, board: str, interpreter: str | None, also_for: Sequence[str] = ()
) -> FieldFirmware:
    """Builds the field firmware of a past release.

    `also_for` names other boards that will be needed later, so that the release is built only once.
    """
    release = choose_release(board, interpreter)
    boards = releases.boards_for_fleet([board, *also_for], default_boards())
    bundle = releases.builder.bundle_of(release, boards)
    discrepancy = compare(release, bundle, boards)
    if discrepancy and not discrepancy.excused:
        raise ReportedError(f"{discrepancy.version}: {discrepancy.message}")
    return FieldFirmware(bundle.field_firmware(board))
