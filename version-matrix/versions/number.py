"""Version numbers: 3.0.1 for an interpreter, 3.0.1a for a compiler and its library."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from string import ascii_lowercase
from typing import NamedTuple, Self

_NUMBER = "(0|[1-9][0-9]{0,4})"
_VERSION = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}([a-z]{{1,3}})(\+dev)?")


class Step(IntEnum):
    NONE = 0
    LETTER = 1
    PATCH = 2
    MINOR = 3


class Numbers(NamedTuple):
    major: int
    minor: int
    patch: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


@dataclass(frozen=True, order=True)
class Version:
    numbers: Numbers
    letter: int
    """1 is a, 26 is z, 27 is aa."""
    unreleased: bool = False

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _VERSION.fullmatch(text)
        if match is None:
            raise ValueError(f"{text!r} is not a version such as 3.0.1a")
        letter = 0
        for character in match[4]:
            letter = letter * 26 + ascii_lowercase.index(character) + 1
        return cls(Numbers(*map(int, match.groups()[:3])), letter, match[5] is not None)

    def stepped(self, step: Step, taken: Iterable["Version"]) -> "Version":
        """The smallest version that takes this step, and is above all `taken` that took it."""
        if step is Step.NONE:
            return self
        kept = {Step.LETTER: 3, Step.PATCH: 2, Step.MINOR: 1}[step]
        last = max(
            [self, *(version for version in taken if version.numbers[:kept] == self.numbers[:kept])]
        )
        major, minor, patch = last.numbers
        if step is Step.LETTER:
            return Version(last.numbers, last.letter + 1)
        if step is Step.PATCH:
            return Version(Numbers(major, minor, patch + 1), 1)
        return Version(Numbers(major, minor + 1, 0), 1)

    @property
    def _suffix(self) -> str:
        return "+dev" if self.unreleased else ""

    @property
    def interpreter(self) -> str:
        return f"{self.numbers}{self._suffix}"

    def __str__(self) -> str:
        letters, rest = "", self.letter
        while rest:
            rest, index = divmod(rest - 1, 26)
            letters = ascii_lowercase[index] + letters
        return f"{self.numbers}{letters}{self._suffix}"
