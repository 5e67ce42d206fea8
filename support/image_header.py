"""The permanent header of a byte code image. vm/image_header.h specifies it."""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from typing import Self

_LAYOUT = struct.Struct("<3sBIII4H")
_CHECKSUM = slice(8, 12)


@dataclass(frozen=True)
class ImageHeader:
    magic: bytes = b"HHL"
    size: int = _LAYOUT.size
    image_length: int = 0
    checksum: int = 0
    seed: int = 0
    major: int = 0
    minor: int = 0
    patch: int = 0
    letter: int = 0
    """The compiler's letter: 1 is a, and 27 is aa."""

    @classmethod
    def of(cls, image: bytes) -> Self:
        return cls(*_LAYOUT.unpack_from(image))

    @property
    def interpreter(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    def __bytes__(self) -> bytes:
        return _LAYOUT.pack(*astuple(self))


def with_header(image: bytes, header: ImageHeader) -> bytes:
    """The image with this header in place of its own, and with a checksum that matches."""
    body = image[_LAYOUT.size :]
    unsealed = bytes(header) + body
    checksum = zlib.crc32(unsealed[: _CHECKSUM.start] + unsealed[_CHECKSUM.stop :], header.seed)
    return bytes(replace(header, checksum=checksum)) + body


def is_intact(image: bytes) -> bool:
    """Whether the length and the checksum in the header are right."""
    if len(image) < _LAYOUT.size:
        return False
    header = ImageHeader.of(image)
    return header.image_length == len(image) and with_header(image, header) == image


def restamp(image: bytes, version: Sequence[int], seed: int) -> bytes:
    """The image as if it had been compiled for another interpreter."""
    major, minor, patch = version
    header = replace(ImageHeader.of(image), major=major, minor=minor, patch=patch, seed=seed)
    return with_header(image, header)
