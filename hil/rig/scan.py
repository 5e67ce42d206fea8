"""Finds attached boards by their probes' USB ids, and proposes entries for the rig file."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from hil.rig.flasher import BoardFacts
from hil.rig.model import Unit
from hil.rig.port import matches
from hil.rig.usb import UsbPort


def _is_listed(device: UsbPort, ports: Sequence[UsbPort], unit: Unit) -> bool:
    if unit.flasher.uses_probe(device):
        return True
    return isinstance(unit.console, UsbPort) and any(matches(unit.console, port) for port in ports)


def proposals(
    devices: Sequence[UsbPort],
    ports: Sequence[UsbPort],
    boards: Mapping[str, BoardFacts],
    listed: Sequence[Unit],
) -> Iterator[str]:
    """One `[[unit]]` for each board that is not listed."""
    serials = Counter(device.serial for device in devices)
    ids = {unit.id for unit in listed}
    for device in devices:
        own = sorted(
            (port for port in ports if port.location == device.location),
            key=lambda port: port.interface or 0,
        )
        board = next((name for name, facts in boards.items() if device.usb in facts.usb_ids), None)
        if board is None or any(_is_listed(device, own, unit) for unit in listed):
            continue
        candidates = (f"{board}-{number}" for number in count(1))
        name = next(candidate for candidate in candidates if candidate not in ids)
        ids.add(name)
        has_usable_serial = (
            serials[device.serial] == 1 and device.serial.isascii() and device.serial.isalnum()
        )
        selector = (
            f"serial = {json.dumps(device.serial)}"
            if has_usable_serial
            else f'location = "{device.location}"'
        )
        console = '"/dev/serial/by-id/..."  # This probe has no serial port: name the adapter\'s.'
        if own:
            console = f'{{ usb = "{device.usb}", {selector}, interface = {own[-1].interface} }}'
        flasher = f'{{ kind = "openocd", {selector} }}'
        head = f'[[unit]]\nid = "{name}"\nboard = "{board}"\n'
        yield f"{head}console = {console}\nflasher = {flasher}\n"
