"""Names the C++ functions in which a firmware crashed."""

import subprocess
from collections.abc import Iterable
from pathlib import Path


def _symbols(elf: Path) -> str:
    command = ["nm", "--demangle", "--print-size", "--numeric-sort", "--reverse-sort", str(elf)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _function_at(address: int, symbols: str) -> str:
    for line in symbols.splitlines():
        match line.split(" ", 3):
            case [start, size, "T" | "t" | "W", name] if start:
                # The low bit of a function's address marks Thumb code.
                if 0 <= (address | 1) - int(start, 16) <= int(size, 16):
                    return name
    return ""


def _located(address: int, symbols: str) -> str:
    name = _function_at(address, symbols)
    return f"{address:#x} in {name}" if name else f"{address:#x}"


def function_names(elf: Path, addresses: Iterable[int]) -> list[str]:
    """An address that is in no function is given in hexadecimal."""
    symbols = _symbols(elf)
    return [_function_at(address, symbols) or f"{address:#x}" for address in addresses]


def describe_crash(elf: Path, cause: int, pc: int, return_address: int) -> str:
    symbols = _symbols(elf)
    caller = f", called from {_located(return_address, symbols)}" if return_address else ""
    return f"cause {cause}, at {_located(pc, symbols)}{caller}"
