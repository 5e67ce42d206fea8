"""Finds semihosting calls, which fault a chip that has no debugger attached."""

from collections.abc import Iterator
from itertools import pairwise

from elftools.elf.elffile import ELFFile

_CALLS = {"$t": (b"\xab\xbe", b"\xab\xdf"), "$a": (b"\x56\x34\x12\xef",)}
_FIRST_WIDE_THUMB_BYTE = 0xE8


def semihosting_calls(elf: ELFFile) -> Iterator[int]:
    """Yields the address of each call. The ELF mapping symbols tell code from data."""
    text = elf.get_section_by_name(".text")
    start, data = text["sh_addr"], text.data()
    symbols = elf.get_section_by_name(".symtab").iter_symbols()
    marks = [
        (symbol["st_value"] - start, symbol.name[:2])
        for symbol in symbols
        if symbol.name.startswith("$")
    ]
    marks = sorted(mark for mark in marks if 0 <= mark[0] < len(data))
    for (first, kind), (end, _) in pairwise([*marks, (len(data), "")]):
        offset = first
        while kind in _CALLS and offset + 1 < end:
            size = 4 if kind == "$a" or data[offset + 1] >= _FIRST_WIDE_THUMB_BYTE else 2
            if data[offset : offset + size] in _CALLS[kind]:
                yield start + offset
            offset += size
