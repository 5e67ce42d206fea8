"""The `voluptuous` validators that the schemas of users' TOML files are made of.

Each message continues a sentence that starts with the key's name, such as "must be text".
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from voluptuous import All, Coerce, Invalid, Length, Msg, Range, Schema

Validator = Callable[[Any], Any]
"""Returns the value, which it may convert, or raises `Invalid`."""

_MAX_SECONDS = 1 << 30


class WholeMessageError(Invalid):  # type: ignore[misc]
    """Its message is a whole sentence, and the key's name is not put before it."""


def rule(is_valid: Callable[[Any], object], message: str) -> Validator:
    def check(value: object) -> object:
        if not is_valid(value):
            raise Invalid(message)
        return value

    return check


def of_type(*types: type, message: str) -> Validator:
    """Unlike `isinstance`, this does not take true and false for numbers."""
    return rule(lambda value: type(value) in types, message)


TEXT: Validator = All(
    of_type(str, message="must be text, in quotes"),
    rule(lambda text: "\0" not in text, "holds a zero byte"),
)
FLAG = of_type(bool, message="must be true or false")
WHOLE_NUMBER = of_type(int, message="must be a whole number")
LIST = of_type(list, message="must be a list")
POSITIVE_NUMBER: Validator = All(
    rule(
        lambda value: type(value) in (int, float) and 0 < value < _MAX_SECONDS,
        f"must be a number above 0, and below {_MAX_SECONDS}",
    ),
    Coerce(float),
)
ARGUMENTS: Validator = All(
    of_type(list, message='must be a list of arguments, such as ["program", "argument"]'),
    Msg(All([TEXT], Length(min=1)), "must be a list of one or more words in quotes"),
    Coerce(tuple),
)


def text_like(pattern: str, description: str, ignore_case: bool = False) -> Validator:
    """With `ignore_case`, the text is converted to lower case."""
    conversions = [str.lower] if ignore_case else []
    matches = rule(re.compile(pattern).fullmatch, f"must be {description}")
    check: Validator = All(TEXT, *conversions, matches)
    return check


def whole_number(least: int, most: int) -> Validator:
    check: Validator = All(WHOLE_NUMBER, Range(least, most, msg=f"must be from {least} to {most}"))
    return check


def path_from(folder: Path) -> Validator:
    """Converts text to a path. A relative one starts at `folder`."""
    check: Validator = All(TEXT, lambda text: folder.absolute() / os.path.expanduser(text))
    return check


def table(keys: Mapping[Any, Any]) -> Validator:
    """A key is optional unless it is wrapped in `Required`. Unknown keys are refused."""
    names = sorted(map(str, keys))
    schema = Schema(dict(keys))

    def check(value: object) -> object:
        if not isinstance(value, dict):
            raise Invalid("must be a table")
        unknown = [key for key in value if key not in names]
        if unknown:
            message = f"unknown key {unknown[0]!r}; here there are {', '.join(names)}"
            raise WholeMessageError(message, unknown[:1])
        return schema(value)

    return check


def tables(each: Validator) -> Validator:
    """An array of tables, which is written with [[NAME]]."""
    check: Validator = All(
        of_type(list, message="must be written with two pairs of brackets"), [each]
    )
    return check
