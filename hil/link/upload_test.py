"""The host's encoder, against models of both revisions that follow docs/link.md."""

import random
import struct
import zlib
from dataclasses import replace
from types import SimpleNamespace

import pytest

from hil.link import frame
from hil.link.session import Greeting
from hil.link.upload import Bodies, bodies_for


class OldBoard:
    def __init__(self, size, window):
        self.size, self.window, self.image = size, window, b""
        self.host_side = SimpleNamespace(last_image=b"", kept=b"")

    def greeting(self):
        previous = self.image[:4096]
        return Greeting((), 0, self.size, self.window, len(previous), zlib.crc32(previous), b"")

    def receive(self, length, bodies):
        assert bodies.load == bodies.start == b""
        previous = self.image[:4096]
        if len(previous) + length > self.size:
            previous = b""
        self.image = b""
        for body in bodies.data:
            position = 0
            while position < len(body):
                count, is_copy = body[position] % 128 + 1, body[position] >= 128
                offset = int.from_bytes(body[position + 1 : position + 3], "little")
                self.image += previous[offset:][:count] if is_copy else body[position + 1 :][:count]
                position += 3 if is_copy else 1 + count
            assert position == len(body)

    def scribble(self, rng):
        self.image = rng.randbytes(len(self.image))

    def upload(self, image):
        """Returns how many bytes that took."""
        bodies = bodies_for(self.host_side, image, self.greeting())
        sent = [bytes(12) + bodies.load, *bodies.data, bodies.start]
        assert max(map(len, sent)) <= self.window - frame.OVERHEAD
        assert all(bodies.data)
        self.receive(len(image), bodies)
        assert self.image == image
        return sum(map(len, sent)) - 12


class NewBoard(OldBoard):
    def __init__(self, size, window):
        self.arena, self.top = bytearray(b"\xaa" * size), size // 64 * 60
        self.size, self.window, self.received, self.kept = size, window, 0, 0
        self.host_side = SimpleNamespace(last_image=b"", kept=b"")
        self.kinds = set()

    @property
    def image(self):
        return self.arena[: self.received]

    def greeting(self):
        previous = self.arena[: min(self.received, 32768) // 4 * 4]
        sums = [
            (len(held) + sum(word for (word,) in struct.iter_unpack("<I", held))) % 2**32
            for held in (previous, self.arena[self.top - self.kept : self.top])
        ]
        return Greeting((), 0, self.size, self.window, 0, 0, b"", 2, *sums)

    def scribble(self, rng):
        position = rng.choice([rng.randrange(self.size), self.top - 1, 20])
        self.arena[position] ^= rng.randrange(1, 256)

    def receive(self, _length, bodies):
        previous, self.kept = struct.unpack_from("<HH", bodies.load)
        self.top = self.size // 64 * 60 if self.kept else self.size // 4 * 4
        assert max(previous, self.kept) <= min(self.top, 32768)
        older = self.arena[self.top - max(0, self.kept - previous) : self.top]
        self.arena[self.top - previous - len(older) : self.top - previous] = older
        self.arena[self.top - previous : self.top] = self.arena[:previous]
        self.received, self.distance, self.difference = 0, previous, 0
        for body in (bodies.load[4:], *bodies.data, bodies.start):
            pieces = iter(body)
            for first in pieces:
                self.follow(first >> 5, first & 31, pieces)

    def source(self, distance):
        assert 0 < distance <= self.top
        assert self.received >= 12, "the length and the CRC are never copied"
        position = self.received - distance
        return self.arena[position + self.top if position < 0 else position]

    def put(self, byte):
        self.arena[self.received] = byte
        self.received += 1

    def follow(self, kind, count, rest):
        self.kinds.add(kind)
        if count == 31 and kind < 6:
            count += next(rest)
        if kind == 5:
            self.distance = next(rest) + 256 * next(rest)
        if kind == 6:
            self.distance, count = 256 * count + next(rest), 0
        distance = self.distance
        if kind == 7:
            distance, count = count % 8 * 256 + next(rest), count // 8 + 3
        for _ in range(count):
            self.put(self.source(distance) if kind else next(rest))
        if kind in (2, 3):
            self.difference = 0
            for weight in (1, 256)[: kind - 1]:
                byte = next(rest)
                self.difference += weight * (byte - self.source(distance))
                self.put(byte)
        if kind == 4:
            carry, low = divmod(self.source(distance) + self.difference, 256)
            self.put(low)
            self.put((self.source(distance) + carry) % 256)


def edited(image, rng, most):
    """Like the next case of a suite: the same code, moved, with other operands."""
    parts, shift = [rng.randbytes(12)], rng.choice([1, 0x60, 0xFC60])
    for _ in range(rng.randrange(12)):
        part = bytearray(image[rng.randrange(len(image) + 1) :][: rng.randrange(most // 3)])
        for position in range(0, len(part) - 1, rng.choice([2, 8, 31, 33, 288, 9999])):
            operand = int.from_bytes(part[position : position + 2], "little") + rng.choice(
                [shift] * 3 + [7]
            )
            part[position : position + 2] = (operand % 65536).to_bytes(2, "little")
        new = rng.randbytes(rng.choice([0, 1, 2, 30, 31, 32, 300]))
        parts += [part, rng.choice([new, new[:1] * 40, bytes(byte % 3 for byte in new)])]
    return b"".join(parts)[: rng.choice([most] * 8 + [most - 1, rng.randrange(16)])]


@pytest.mark.parametrize("kind", [OldBoard, NewBoard])
@pytest.mark.parametrize(("size", "window"), [(200, 32), (1000, 46), (6200, 128), (40000, 256)])
def test_every_image_arrives_whatever_the_programs_overwrite(kind, size, window):
    rng = random.Random(size)
    board, images = kind(size, window), [rng.randbytes(size)]
    for _ in range(min(300, 1_000_000 // size)):
        images.append(edited(rng.choice(images[-3:] + images[:1]), rng, size))
        board.upload(images[-1])
        if rng.random() < 0.2:
            board.scribble(rng)
    if kind is NewBoard and size == 40000:
        assert board.kinds == set(range(8))


def test_an_image_that_fills_the_board_is_patched_in_place():
    board, image = NewBoard(6200, 128), random.Random(1).randbytes(6190)
    board.upload(image)
    assert board.upload(image[:3000] + b"new" + image[3000:]) < 80


def test_an_image_before_the_previous_one_is_shared_too():
    board, rng = NewBoard(100000, 128), random.Random(2)
    images = [rng.randbytes(4000) for _ in range(3)]
    assert min(map(board.upload, images)) > 4000
    assert board.upload(images[0]) < 100


def test_a_shifted_operand_costs_one_byte():
    rng = random.Random(3)
    board, rows = (
        NewBoard(6200, 128),
        [(rng.randrange(60000), rng.randbytes(6)) for _ in range(200)],
    )
    tables = [
        b"".join(struct.pack("<H6s", operand + shift, rest) for operand, rest in rows)
        for shift in (0, 999)
    ]
    board.upload(tables[0])
    assert board.upload(tables[1]) < 220


def test_a_small_change_needs_no_data_request():
    board, image = NewBoard(6200, 128), random.Random(4).randbytes(600)
    board.upload(image)
    assert (
        bodies_for(board.host_side, image[:-150] + image[::-1][:150], board.greeting()).data == []
    )


def test_an_image_beyond_the_reach_of_a_distance():
    board, image = NewBoard(300000, 128), random.Random(5).randbytes(70000) * 2
    assert board.upload(image) < len(image) * 1.02
    board.upload(image)


def test_an_image_that_will_be_refused_does_not_make_the_host_forget():
    board, image = NewBoard(6200, 128), random.Random(6).randbytes(3000)
    board.upload(image)
    assert bodies_for(board.host_side, bytes(6201), board.greeting()) == Bodies()
    assert board.upload(image) < 50


def test_a_window_too_small_for_a_packed_load_gets_plain_pieces():
    board = OldBoard(6200, 26)
    greeting = replace(board.greeting(), revision=2)
    board.receive(40, bodies_for(board.host_side, bytes(40), greeting))
    assert board.image == bytes(40)
