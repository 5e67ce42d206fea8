"""Flashes a unit with the user's own command."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voluptuous import Required

from hil.rig.flasher import FlashContext, Flasher
from hil.rig.processes import Words
from support.files.toml_schema import ARGUMENTS, Validator


@dataclass(frozen=True)
class Command(Flasher):
    kind = "command"

    command: Words
    """`{elf}`, `{bin}` and `{id}` in it are filled in."""

    @classmethod
    def schema(cls, folder: Path) -> dict[Any, Validator]:
        return {Required("command"): ARGUMENTS}

    def flash(self, elf: Path, context: FlashContext) -> None:
        values = {"elf": str(elf), "bin": str(elf.with_suffix(".bin")), "id": context.unit_id}

        def filled_in(word: str) -> str:
            return re.sub(r"\{(elf|bin|id)\}", lambda match: values[match[1]], word)

        context.commands.run([filled_in(word) for word in self.command])

    def programs(self) -> list[str]:
        return [self.command[0]]
