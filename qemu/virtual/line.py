"""What a real line does to bytes."""

import random
import time
from functools import reduce

from qemu.relay import Filter

_BITS_PER_BYTE = 10


def paced(baud: int) -> Filter:
    """Holds each burst back for the time it would take. The link never talks both ways at once."""

    def pace(data: bytes) -> bytes:
        if data:
            time.sleep(len(data) * _BITS_PER_BYTE / baud)
        return data

    return pace


def damaging(share: float, rng: random.Random) -> Filter:
    """Drops or changes this share of the bytes."""

    def damage(byte: int) -> bytes:
        return rng.choice([b"", bytes([byte ^ rng.randrange(1, 256)])])

    return lambda data: b"".join(
        damage(byte) if rng.random() < share else bytes([byte]) for byte in data
    )


def chained(*filters: Filter) -> Filter:
    return lambda data: reduce(lambda passed, change: change(passed), filters, data)
