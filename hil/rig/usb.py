"""USB devices, as the rig file names them and as Linux lists them."""

from dataclasses import dataclass
from pathlib import Path

from support.files.toml_schema import text_like


@dataclass(frozen=True)
class UsbPort:
    usb: str
    """`vvvv:pppp`"""
    serial: str = ""
    location: str = ""
    interface: int | None = None

    def __str__(self) -> str:
        interface = "" if self.interface is None else f"interface {self.interface}"
        return " ".join(filter(None, ["USB", self.usb, self.serial, self.location, interface]))


USB_DEVICES = Path("/sys/bus/usb/devices")


def usb_devices(folder: Path = USB_DEVICES) -> list[UsbPort]:
    def read(device: Path, name: str) -> str:
        file = device / name
        return file.read_text("utf-8", "replace").strip() if file.exists() else ""

    devices = sorted(file.parent for file in folder.glob("*/idVendor"))
    return [
        UsbPort(
            f"{read(device, 'idVendor')}:{read(device, 'idProduct')}",
            read(device, "serial"),
            device.name,
        )
        for device in devices
    ]


USB_LOCATION = text_like(r"(\d+-\d+(\.\d+)*)?", 'a USB port path, such as "1-2.3"')
"""Checks a `location` in the rig file."""
