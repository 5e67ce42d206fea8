"""Turns a scenario file into the list that the library's simulated box takes, as source text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from support.files.toml_file import TomlFile, read_toml
from tools.scenario.candump import read_candump
from tools.scenario.sample import Sample
from tools.scenario.schema import DEVICE_KEYS, HIGHEST_LEVELS, DialogueStep, scenario_schema
from tools.scenario.time_units import find_unit
from tools.scenario.trace_file import TraceOptions, read_levels

_FORMAT = 1
_MOST_BYTES_IN_AN_IMAGE = 1_800_000
_SAMPLES_IN_A_CHUNK = 16


def lisp_string(data: bytes) -> str:
    plain = re.compile(rb"[^ !#-\[\]-~]")
    return '"' + plain.sub(lambda match: b"\\%03o" % match[0][0], data).decode() + '"'


def _time(moment: int) -> str:
    return "({} {})".format(*divmod(moment, 1_000_000))


def _chunks(samples: Iterable[Sample]) -> tuple[list[bytes], int]:
    """The samples as stdlib/simulation/script.hl unpacks them, and the time of the last."""
    chunks, latest, rest = [], 0, iter(samples)
    while batch := list(islice(rest, _SAMPLES_IN_A_CHUNK)):
        latest = batch[-1].microseconds
        records = (
            (moment // 1_000_000).to_bytes(4)
            + (moment % 1_000_000).to_bytes(3)
            + bytes([len(value)])
            + value
            for moment, value in batch
        )
        chunks.append(b"".join(records))
    return chunks, latest


def _step_source(step: DialogueStep) -> str:
    if step.action == "close":
        return "(close)"
    return f"({step.action} {lisp_string(step.data) if step.data else _time(step.microseconds)})"


@dataclass
class _Converter:
    file: TomlFile
    spill: Path | None
    packed_bytes: int = 0

    def steps(self, kind: str, index: int, device: dict[str, Any]) -> list[str]:
        """What the device does. `index` says which table of this kind it is."""
        last_sample_time, takes_time = 0, False
        if kind == "can" or kind in HIGHEST_LEVELS:
            chunks, last_sample_time = _chunks(self._samples(kind, index, device))
            steps = self._stored(chunks, [kind, index, "log" if kind == "can" else "trace"])
        else:
            dialogue = device.get("dialogue", [])
            steps = [_step_source(step) for step in dialogue]
            takes_time = any(step.action == "expect" or step.microseconds for step in dialogue)

        repeat = device.get("repeat", False)
        if repeat is False:
            return steps
        if repeat is True and takes_time:
            return [*steps, "(repeat)"]
        if repeat is True or repeat <= last_sample_time:
            self.file.fail(
                [kind, index, "repeat"],
                f"repeat must be a period of more than {last_sample_time / 1e6:g} seconds",
            )
        return [*steps, f"(repeat {_time(repeat)})"]

    def _samples(self, kind: str, index: int, device: dict[str, Any]) -> Iterable[Sample]:
        recording = "log" if kind == "can" else "trace"
        for key in device:
            if recording not in device and key not in (DEVICE_KEYS[kind], "samples", "repeat"):
                self.file.fail([kind, index, key], f"{key} needs a {recording}")
        if "log" in device:
            return read_candump(
                device["log"], device.get("interface", ""), device.get("timestamps", "")
            )
        if kind == "can":
            return ()
        if ("trace" in device) == ("samples" in device):
            self.file.fail([kind, index, "trace"], "give either samples or trace")
        if "samples" in device:
            return list(device["samples"])
        options = TraceOptions(
            device.get("column", ""),
            device.get("time_column", ""),
            find_unit(device.get("time_unit", "")),
            device.get("decimal", ""),
            device.get("from_first_row"),
        )
        return read_levels(device["trace"], HIGHEST_LEVELS[kind], options)

    def _stored(self, chunks: list[bytes], keys: list[str | int]) -> list[str]:
        if self.spill is not None:
            with self.spill.open("ab") as file:
                start = file.tell()
                file.writelines(len(chunk).to_bytes(2) + chunk for chunk in [*chunks, b""])
            return [f"(file {lisp_string(bytes(self.spill))} {start})"]
        self.packed_bytes += sum(len(chunk) + 12 for chunk in chunks)
        if self.packed_bytes > _MOST_BYTES_IN_AN_IMAGE:
            self.file.fail(
                keys,
                f"the traces take over {_MOST_BYTES_IN_AN_IMAGE} bytes, which is too much for an "
                "image; shorten them and use repeat, or use ./hh run on a Linux board",
            )
        return [lisp_string(chunk) for chunk in chunks]


def scenario_source(path: Path, spill: Path | None = None) -> str:
    """With `spill`, traces go into that file and not into the text, and the program reads it."""
    file = read_toml(path, _FORMAT)
    scenario = file.checked(scenario_schema(path.parent))
    entries = [f"(end {_time(scenario['seconds'])})", f"(clock {scenario['clock']:#x})"]
    converter, seen = _Converter(file, spill), set()
    for kind, key in DEVICE_KEYS.items():
        for index, device in enumerate(scenario[kind]):
            identity = device[key]
            if isinstance(identity, str):
                identity = lisp_string(identity.encode())
            name = f"{kind} {identity}"
            if name in seen:
                file.fail([kind, index, key], f"there is already a table for {name}")
            seen.add(name)
            entries.append("(" + "\n   ".join([name, *converter.steps(kind, index, device)]) + ")")
    return "'(" + "\n  ".join(entries) + ")"
