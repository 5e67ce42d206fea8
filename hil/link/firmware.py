"""A built firmware, with the facts from its generated JSON description."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class RunTimeError:
    name: str
    message: str


def can_run_here(board: Mapping[str, Any]) -> bool:
    """Whether the board with these facts has an emulator, or has this machine's processor."""
    return bool(board["emulator"]) or board["core"].startswith("native")


@dataclass(frozen=True)
class Firmware:
    elf: Path
    board: str
    config: str
    summary: str
    os: str
    emulator: tuple[str, ...]
    can_run_here: bool
    """False for a board that has no emulator, and so runs only on a rig."""
    stand_in: str | None
    version: tuple[int, ...]
    seed: int
    defines: tuple[str, ...]
    build_id: bytes
    errors: tuple[RunTimeError, ...]
    flash_used: int
    flash_bytes: int | None
    ram_used: int
    ram_bytes: int

    @classmethod
    def load(cls, description: Path) -> Self:
        """Reads BOARD-CONFIG.json, which lies beside BOARD-CONFIG.elf."""
        facts = json.loads(description.read_bytes())
        board, built = facts["board"], facts["firmware"]
        return cls(
            elf=description.with_suffix(".elf").absolute(),
            board=board["name"],
            config=facts["config"],
            summary=board["summary"],
            os=board["os"],
            emulator=tuple(board["emulator"]),
            can_run_here=can_run_here(board),
            stand_in=board["stand_in"],
            version=tuple(facts["version"]),
            seed=facts["seed"],
            defines=tuple(facts["defines"]),
            build_id=bytes.fromhex(built["build_id"]),
            errors=tuple(
                RunTimeError(error["name"], error["message"]) for error in facts["errors"]
            ),
            flash_used=built["flash_bytes"],
            flash_bytes=board["flash_bytes"],
            ram_used=built["ram_bytes"],
            ram_bytes=board["ram_bytes"],
        )

    def copied_to(self, folder: Path) -> Self:
        """Copies the firmware's files, so that a later build cannot change them."""
        folder.mkdir(parents=True, exist_ok=True)
        for path in (self.elf.with_suffix(suffix) for suffix in (".elf", ".bin", ".json")):
            (folder / path.name).write_bytes(path.read_bytes())
        (folder / self.elf.name).chmod(0o755)
        return replace(self, elf=folder / self.elf.name)

    def error(self, code: int) -> RunTimeError:
        known = code < len(self.errors)
        return self.errors[code] if known else RunTimeError("unknown", f"run-time error {code}")
