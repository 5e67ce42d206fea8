"""Fields as a command line gives them, and as the database keeps them."""

import json
import re
from collections.abc import Mapping, Sequence

from support.errors import InputError

Fields = Mapping[int, int | bytes]
_MAX_BYTES = 76  # The room left in an SMS after the longest header.


def _value(text: str) -> int | bytes:
    if re.fullmatch(r"0|-?[1-9]\d*", text, re.ASCII):
        if not -(1 << 31) <= int(text[:12]) < 1 << 31 or len(text) > 11:
            raise InputError(f"{text} is more than 32 bits; for text, write text:{text}")
        return int(text)
    if not text.startswith("hex:"):
        return text.removeprefix("text:").encode(errors="surrogateescape")
    try:
        return bytes.fromhex(text.removeprefix("hex:"))
    except ValueError as error:
        raise InputError(f"{text!r} must have pairs of hex digits") from error


def by_identifier(words: Sequence[str]) -> dict[int, str]:
    found = {}
    for word in words:
        match = re.fullmatch(r"(\d{1,3})=(.*)", word, re.ASCII | re.DOTALL)
        if match is None or int(match[1]) > 255 or int(match[1]) in found:
            raise InputError(
                f"{word!r} must be ID=VALUE, with an ID from 0 to 255 that is given once"
            )
        found[int(match[1])] = match[2]
    return found


def parse_fields(words: Sequence[str]) -> Fields:
    fields = {number: _value(text) for number, text in by_identifier(words).items()}
    size = sum(3 + (len(value) if isinstance(value, bytes) else 4) for value in fields.values())
    if size > _MAX_BYTES:
        raise InputError(
            f"these fields may take {size} bytes, and an SMS has room for {_MAX_BYTES}"
        )
    return fields


def to_json(fields: Fields) -> str:
    return json.dumps(
        {key: value.hex() if isinstance(value, bytes) else value for key, value in fields.items()}
    )


def from_json(text: str) -> Fields:
    fields = {
        int(key): bytes.fromhex(value) if isinstance(value, str) else value
        for key, value in json.loads(text).items()
    }
    return dict(sorted(fields.items()))
