"""What a linked firmware puts in a board's memory, less its version stamp."""

import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from support.image_header import ImageHeader, with_header

_VERSION_SYMBOL = "_ZN2hh8kVersionE"
_BUILD_ID_SECTION = ".note.gnu.build-id"


@dataclass(frozen=True)
class Executable:
    layout: list[tuple[int, ...]]
    """The entry point, and where each segment and section lies."""
    sections: dict[int, bytes]
    """The contents by address. The version, the build id and a linked-in image are zeroed."""
    symbols: dict[str, list[bytes]]
    """The bytes of the functions and variables of each name."""
    image: bytes
    """The linked-in byte code, if there is any, without its version."""
    flat: bytes
    """The .bin file, zeroed in the same places. Empty on Linux, where it is the ELF file."""

    def has_same_native_code(self, other: "Executable") -> bool:
        return (self.layout, self.sections) == (other.layout, other.sections)

    def changed_symbols(self, other: "Executable") -> list[str]:
        ours, theirs = self.symbols, other.symbols
        return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))

    def resized_symbols(self, other: "Executable") -> list[str]:
        """The symbols whose sizes differ, including those that only one executable has."""
        return [
            name for name in self.changed_symbols(other) if self._sizes(name) != other._sizes(name)
        ]

    def _sizes(self, name: str) -> list[int]:
        return [len(data) for data in self.symbols.get(name, [])]


def without_version(image: bytes) -> bytes:
    if not image:
        return image
    return with_header(image, replace(ImageHeader.of(image), major=0, minor=0, patch=0, letter=0))


def demangled(names: list[str]) -> list[str]:
    """Demangles the names.

    Parameters and template arguments are dropped, as they would fill a line.
    """
    text = subprocess.check_output(["c++filt", "--no-params", *names], text=True)
    count = 1
    while count:
        text, count = re.subn(r"<[^<>\n]*>|\(anonymous namespace\)::|\([^()\n]*\)", "", text)
    return text.splitlines()


def _flat_image(path: Path, origin: int, zeroed: list[tuple[int, int]]) -> bytes:
    file = path.with_suffix(".bin")
    if not file.exists() or file.read_bytes() == path.read_bytes():
        return b""
    flat = bytearray(file.read_bytes())
    for address, size in zeroed:
        flat[address - origin : address - origin + size] = bytes(size)
    return bytes(flat)


def read_executable(path: Path) -> Executable:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        allocated = [
            section for section in elf.iter_sections() if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
        ]
        layout: list[tuple[int, ...]] = [(elf["e_entry"],)]
        layout += [(section["sh_addr"], section["sh_size"]) for section in allocated]
        layout += [
            (segment["p_paddr"], segment["p_vaddr"], segment["p_memsz"], segment["p_flags"])
            for segment in elf.iter_segments()
        ]
        sections = {
            section["sh_addr"]: bytearray(section.data())
            for section in allocated
            if section["sh_size"]
            and section["sh_type"] != "SHT_NOBITS"
            and section.name != _BUILD_ID_SECTION
        }
        zeroed = [
            (section["sh_addr"], section["sh_size"])
            for section in allocated
            if section.name == _BUILD_ID_SECTION
        ]
        origin = min(
            segment["p_paddr"] for segment in elf.iter_segments("PT_LOAD") if segment["p_filesz"]
        )
        table = list(elf.get_section_by_name(".symtab").iter_symbols())
        is_arm = elf["e_machine"] == "EM_ARM"

    def view(address: int, size: int) -> memoryview:
        for start, data in sections.items():
            if start <= address and address + size <= start + len(data):
                return memoryview(data)[address - start : address - start + size]
        return memoryview(bytearray(size))

    def take(address: int, size: int) -> bytes:
        taken = view(address, size).tobytes()
        view(address, size)[:] = bytes(size)
        zeroed.append((address, size))
        return taken

    named = {symbol.name: symbol for symbol in table}
    if version := named.get(_VERSION_SYMBOL):
        take(version["st_value"], version["st_size"])
    start, end = (
        named[name]["st_value"] if name in named else 0
        for name in ("hh_image_start", "hh_image_end")
    )
    image = without_version(take(start, end - start))

    symbols: dict[str, list[bytes]] = {}
    for symbol in table:
        if symbol["st_size"]:
            # The lowest bit of an ARM function's address says that it is Thumb code.
            address = symbol["st_value"]
            if is_arm and symbol["st_info"]["type"] == "STT_FUNC":
                address &= ~1
            data = view(address, symbol["st_size"])
            symbols.setdefault(symbol.name, []).append(data.tobytes())
    contents = {address: bytes(data) for address, data in sections.items()}
    return Executable(layout, contents, symbols, image, _flat_image(path, origin, zeroed))
