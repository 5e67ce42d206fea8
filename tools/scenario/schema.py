"""The keys of a scenario file, and what each may hold. docs/simulation.md describes them."""

import os
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from voluptuous import All, Optional, Required

from support.files.toml_schema import (
    FLAG,
    LIST,
    POSITIVE_NUMBER,
    TEXT,
    Validator,
    WholeMessageError,
    path_from,
    rule,
    table,
    tables,
    text_like,
    whole_number,
)
from support.text import printable
from tools.scenario.sample import MAX_SECONDS, Sample, microseconds
from tools.scenario.time_units import UNIT_ADVICE, find_unit

DEVICE_KEYS = {
    "analog": "channel",
    "pin": "pin",
    "can": "bus",
    "uart": "port",
    "i2c": "address",
    "spi": "bus",
    "tcp": "address",
    "udp": "address",
}
"""For each kind of table, the key that says which device the table is for."""
HIGHEST_LEVELS = {"analog": 4095, "pin": 1}

_NUMBER = whole_number(0, 65535)
_DEVICE_NAME = text_like(r"(?!\s*\d*\s*$).+", "a number with no quotes, or a device's name")
_HOST_AND_PORT = text_like(r".+:[1-9]\d*", '"HOST:PORT"')


@dataclass(frozen=True)
class DialogueStep:
    action: str
    """`say`, `expect`, `pause`, `until` or `close`."""
    data: bytes = b""
    microseconds: int = 0


def _moment(value: object) -> int:
    """Converts seconds to microseconds."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 <= value < MAX_SECONDS
    ):
        raise WholeMessageError(f"{value!r} is not a number of seconds from 0 to {MAX_SECONDS}")
    return microseconds(value)


def _samples(highest: int, value: object) -> list[Sample]:
    samples: list[Sample] = []
    for pair in LIST(value):
        if not isinstance(pair, list) or len(pair) != 2:
            raise WholeMessageError(f"{pair!r} is not [SECONDS, LEVEL]")
        moment, level = _moment(pair[0]), pair[1]
        if samples and moment < samples[-1].microseconds:
            raise WholeMessageError(f"the time of {pair!r} goes back")
        if type(level) is not int or not 0 <= level <= highest:
            raise WholeMessageError(f"the level of {pair!r} is not a whole number to {highest}")
        samples.append(Sample(moment, level.to_bytes(2)))
    return samples


def _dialogue_step(step: object) -> DialogueStep:
    match list(step.items()) if isinstance(step, dict) else None:
        case [("pause", seconds)]:
            return DialogueStep("pause", microseconds=_moment(seconds))
        case [("at", seconds)]:
            return DialogueStep("until", microseconds=_moment(seconds))
        case [("close", True)]:
            return DialogueStep("close")
        case [("say" | "expect" as action, str(text))] if text:
            return DialogueStep(action, text.encode())
        case [("say_hex" | "expect_hex" as verb, str(digits))]:
            if re.fullmatch(r"( *[0-9a-fA-F]{2})+ *", digits):
                return DialogueStep(verb.removesuffix("_hex"), bytes.fromhex(digits))
    raise WholeMessageError(
        f"{step!r} is not a step; each has one of say, expect, say_hex or expect_hex with some "
        "text, pause or at with seconds, or close = true"
    )


def _existing(path: Path) -> Path:
    if not os.path.exists(path):
        advice = "; write / between folders" if re.search(r"[\\\x00-\x1f]", path.name) else ""
        raise WholeMessageError(
            f"cannot read {printable(str(path))}: there is no such file{advice}"
        )
    return path


def _number_or_name(value: object) -> object:
    return _DEVICE_NAME(value) if isinstance(value, str) else _NUMBER(value)


def _device(kind: str, folder: Path) -> Validator:
    recording = All(path_from(folder), _existing)
    keys: dict[Any, Validator]
    if kind in HIGHEST_LEVELS:
        keys = {
            "samples": partial(_samples, HIGHEST_LEVELS[kind]),
            "trace": recording,
            "column": TEXT,
            "time_column": TEXT,
            "time_unit": All(
                TEXT, rule(lambda unit: not unit or find_unit(unit), f"must be {UNIT_ADVICE}")
            ),
            "decimal": text_like("[.,]?", '"." or ","'),
            "from_first_row": FLAG,
        }
    elif kind == "can":
        keys = {
            "log": recording,
            "interface": TEXT,
            "timestamps": text_like("zero|delta|", '"zero" or "delta"', ignore_case=True),
        }
    else:
        keys = {"dialogue": All(LIST, lambda steps: [_dialogue_step(step) for step in steps])}

    identity = _NUMBER
    if kind in ("tcp", "udp"):
        identity = _HOST_AND_PORT
    elif kind in ("uart", "can"):
        identity = _number_or_name
    keys[Required(DEVICE_KEYS[kind])] = identity
    keys["repeat"] = lambda value: value if isinstance(value, bool) else _moment(value)
    return table(keys)


def scenario_schema(folder: Path) -> Validator:
    """It converts times to microseconds. `folder` is the one that has the scenario file."""
    return table(
        {
            "format": int,
            Required("seconds"): All(POSITIVE_NUMBER, _moment),
            Optional("clock", default=0): whole_number(0, (1 << 32) - 1),
            **{Optional(kind, default=[]): tables(_device(kind, folder)) for kind in DEVICE_KEYS},
        }
    )
