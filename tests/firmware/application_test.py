"""Applications that `hh_firmware` has linked into flash."""

import subprocess
from pathlib import Path

import pytest

from hil.link.firmware import Firmware
from qemu.emulators import emulator_for


def first_lines(name, count):
    command = emulator_for(Firmware.load(Path(f"{name}.json"))).command()
    with subprocess.Popen(
        ["timeout", "120", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as board:
        lines = [board.stdout.readline().strip() for _ in range(count)]
        board.terminate()
    return lines


def test_a_dictionary_of_1000_entries_is_used_from_flash_on_the_8_kib_board():
    assert first_lines("examples/firmware/table", 1) == [
        "the squares from 1 add up to 333833500, with 0 bytes of heap"
    ]


@pytest.mark.parametrize("board", ["bluegiga", "lm3s6965evb", "mps2-an385"])
def test_long_collections_feed_the_watchdog_and_an_error_is_reported(board):
    start, collected, error = first_lines(f"tests/firmware/{board}-collects", 3)
    assert (start, collected) == ("start", "collected 1")
    assert error.startswith("error: wrong-type at code offset ")


@pytest.mark.parametrize("board", ["lm3s6965evb", "mps2-an385"])
def test_the_watchdog_restarts_a_board_that_stalls(board):
    assert first_lines(f"tests/firmware/{board}-stalls", 2) == ["start", "start"]
