"""Reads and checks a rig file. docs/rigs.md describes it."""

import os
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields
from pathlib import Path

from hil.rig.model import BoardFacts, Command, Drive, OpenOcd, Rig, Timeouts, Unit, UsbPort, Words
from hil.toml_table import Table, read_table
from support.errors import InputError

_FORMAT = 1


def default_history() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "hedgehog"


def _location(table: Table) -> str:
    return table.matching("location", r"\d+-\d+(\.\d+)*", 'a USB port path, such as "1-2.3"', "")


def _console(unit: Table) -> str | UsbPort:
    if not isinstance(unit.values.get("console"), dict):
        shape = "an absolute path, an rfc2217:// or socket:// URL with a port, or a USB identity"
        return unit.matching("console", r"/.+|(rfc2217|socket)://[^/?]+:\d{1,5}(\?.*)?", shape)
    table = unit.table("console")
    usb = table.matching("usb", "(?i)[0-9a-f]{4}:[0-9a-f]{4}", 'an id such as "0d28:0204"').lower()
    interface = table.get("interface", int, -1)
    if interface < 0 and "interface" in table.values:
        table.fail("interface", "interface must be a number from 0 up")
    port = UsbPort(
        usb,
        table.get("serial", str, "").strip(),
        _location(table),
        None if interface < 0 else interface,
    )
    table.finished(port)
    if not port.serial and not port.location:
        table.fail("usb", "the console needs a serial or a location, or any such board would match")
    return port


def _flasher(table: Table) -> OpenOcd | Drive | Command:
    kind = table.matching("kind", "(?i)openocd|drive|command", "openocd, drive or command").lower()
    if kind == "command":
        return table.finished(Command(table.words("command", None)))
    if kind == "drive":
        name = table.matching("name", r"\w[\w.-]*", "a file's name", Drive.name)
        return table.finished(Drive(table.place("path"), name))
    under_reset = table.get("connect_under_reset", bool, False)
    flasher = OpenOcd(
        table.matching("serial", r"[\x01-\xff]*", "made of bytes", "").strip(" "),
        _location(table),
        table.words("files"),
        under_reset if "connect_under_reset" in table.values else None,
        table.words("program", OpenOcd.program),
    )
    table.finished(flasher)
    if not flasher.serial and not flasher.location:
        table.fail("serial", "the probe needs a serial or a location, or OpenOCD would take any")
    return flasher


def _unit(table: Table) -> Unit:
    reset: str | Words
    if isinstance(table.values.get("reset"), list):
        reset = table.words("reset")
    else:
        reset = table.matching(
            "reset", "(?i)dtr|rts", "dtr, rts or a list of arguments", ""
        ).lower()
    power = table.table("power", {})
    off, on = (power.words(it, None if power.values else ()) for it in ("off", "on"))
    unit = Unit(
        table.matching("id", r"(?a)\w[\w.-]{0,63}", "up to 64 letters, digits, '.', '_' and '-'"),
        table.get("board", str).lower(),
        _console(table),
        _flasher(table.table("flasher")),
        reset,
        *power.finished((off, on)),
        dtr=table.get("dtr", bool, reset != "dtr"),
        rts=table.get("rts", bool, reset != "rts"),
        emulated=table.get("emulated", bool, False),
        line=table.start,
    )
    return table.finished(unit)


def _probe(unit: Unit) -> Hashable:
    flasher = unit.flasher
    if isinstance(flasher, OpenOcd):
        return flasher.location or ("serial", flasher.serial)
    return flasher if isinstance(flasher, Drive) else None


def _check_distinct(path: Path, units: list[Unit]) -> None:
    identities: dict[str, Callable[[Unit], Hashable]] = {
        "id": lambda unit: unit.id.lower(),
        "console": lambda unit: unit.console,
        "probe; if their serials are alike, give each a location": _probe,
    }
    for what, identity_of in identities.items():
        first: dict[Hashable, Unit] = {}
        for unit in units:
            if (
                identity_of(unit)
                and (other := first.setdefault(identity_of(unit), unit)) is not unit
            ):
                raise InputError(
                    f"{path}:{unit.line}: {unit.id} "
                    f"and the unit at line {other.line} have one {what}"
                )
    located = {
        it.flasher.serial: it
        for it in units
        if isinstance(it.flasher, OpenOcd) and it.flasher.location
    }
    for unit in units:
        if (
            isinstance(unit.flasher, OpenOcd)
            and not unit.flasher.location
            and unit.flasher.serial in located
        ):
            twin = located[unit.flasher.serial].id
            raise InputError(
                f"{path}:{unit.line}: {unit.id}'s probe has the serial of {twin}'s; "
                "give it a location"
            )


def read_rig(path: Path) -> Rig:
    top = read_table(path, _FORMAT, "; ./hh hil scan proposes a rig file")
    units = [_unit(it) for it in top.tables("unit")]
    _check_distinct(path, units)

    timeouts, nightly = top.table("timeouts", {}), top.table("nightly", {})
    rig = Rig(
        path,
        tuple(units),
        Timeouts(
            *(timeouts.seconds(it.name, getattr(Timeouts, it.name)) for it in fields(Timeouts))
        ),
        top.place("state", Path("/var/tmp/hedgehog-rigs")),
        nightly.place("history", default_history()),
        nightly.words("notify"),
        nightly.seconds("keep_logs_days", Rig.keep_logs_days),
        nightly.seconds("missed_after_hours", Rig.missed_after_hours),
    )
    return top.finished(timeouts.finished(nightly.finished(rig)))


def check_boards(rig: Rig, boards: Mapping[str, BoardFacts]) -> None:
    for unit in rig.units:
        place = f"{rig.path}:{unit.line}"
        if unit.board not in boards:
            raise InputError(
                f"{place}: unknown board {unit.board!r}; there are {', '.join(sorted(boards))}"
            )
        if (
            isinstance(unit.flasher, OpenOcd)
            and not unit.flasher.files + boards[unit.board].openocd
        ):
            raise InputError(
                f"{place}: OpenOCD has no files for {unit.board}; give files, or another flasher"
            )
