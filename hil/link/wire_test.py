import random

import pytest

from hil.link import frame
from hil.link.frame import Message
from hil.link.upload import data_bodies


def test_the_frame_in_the_specification():
    hello = Message(type=1, nonce=0x12345678, sequence=0)
    assert frame.encode(hello).hex(" ") == "00 06 01 78 56 34 12 01 05 e5 79 d2 0b 00"


def test_messages_survive_noise_and_any_division_into_reads():
    rng = random.Random(1)
    bodies = [bytes(rng.choice([0, 1, 255]) for _ in range(size)) for size in range(243)]
    messages = [Message(0x84, rng.getrandbits(32), len(body), body) for body in bodies]
    stream = b"".join(
        rng.randbytes(rng.randrange(400)) + frame.encode(message) for message in messages
    )
    decoder, found = frame.Decoder(), []
    while stream:
        size = rng.randrange(1, 300)
        found += decoder.feed(stream[:size])
        stream = stream[size:]
    assert found == messages


def follow(bodies, previous):
    image = b""
    for body in bodies:
        position = 0
        while position < len(body):
            count, is_copy = body[position] % 128 + 1, body[position] >= 128
            offset = int.from_bytes(body[position + 1 : position + 3], "little")
            image += previous[offset:][:count] if is_copy else body[position + 1 :][:count]
            position += 3 if is_copy else 1 + count
        assert position == len(body)
    return image


@pytest.mark.parametrize("room", [12, 18, 114, 242])
def test_data_bodies_fit_and_spell_the_image(room):
    rng = random.Random(room)
    for _ in range(100):
        previous = rng.randbytes(rng.choice([0, 600]))
        parts = [previous[rng.randrange(600) :][: rng.randrange(300)] for _ in range(4)]
        image = b"".join(part + rng.randbytes(rng.choice([0, 1, 200])) for part in parts)
        bodies = list(data_bodies(image, previous, room))
        assert all(0 < len(body) <= room for body in bodies)
        assert follow(bodies, previous) == image


def test_an_unchanged_image_costs_three_bytes_in_128():
    image = random.Random(2).randbytes(1280)
    assert sum(map(len, data_bodies(image, image, 114))) == 30
