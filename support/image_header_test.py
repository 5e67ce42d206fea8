import zlib

from support.image_header import ImageHeader, is_intact, restamp, with_header

IMAGE = with_header(bytes(24) + b"code", ImageHeader(image_length=28, seed=7, major=3, letter=27))


def test_the_fields_lie_where_the_specification_puts_them():
    checksum = zlib.crc32(IMAGE[:8] + IMAGE[12:], 7).to_bytes(4, "little").hex()
    assert IMAGE[:24].hex() == f"48484c181c000000{checksum}070000000300000000001b00"


def test_any_damage_is_noticed():
    assert is_intact(IMAGE)
    for offset in range(len(IMAGE)):
        assert not is_intact(IMAGE[:offset])
        assert not is_intact(IMAGE[:offset] + bytes([IMAGE[offset] ^ 1]) + IMAGE[offset + 1 :])


def test_a_restamped_image_is_intact_and_keeps_its_letter():
    image = restamp(IMAGE, (4, 1, 2), 9)
    header = ImageHeader.of(image)
    assert is_intact(image)
    assert (header.interpreter, header.seed, header.letter) == ("4.1.2", 9, 27)
