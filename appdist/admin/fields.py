"""Fields as a command line gives them, and as the database keeps them."""

import json
import re
from collections.abc import Mapping, Sequence

from support.errors import InputError

Fields = Mapping[int, int | bytes]
_MOST_BYTES = 76  # What an SMS has room for after the longest header.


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
    size = sum(3 + (len(it) if isinstance(it, bytes) else 4) for it in fields.values())
    if size > _MOST_BYTES:
        raise InputError(
            f"these fields may take {size} bytes, and an SMS has room for {_MOST_BYTES}"
        )
    return fields


def to_json(fields: Fields) -> str:
    return json.dumps(
        {key: it.hex() if isinstance(it, bytes) else it for key, it in fields.items()}
    )


def from_json(text: str) -> Fields:
    fields = json.loads(text).items()
    return dict(
        sorted((int(key), bytes.fromhex(it) if isinstance(it, str) else it) for key, it in fields)
    )
