"""Reads the TOML files that users keep, with errors that name the line."""

import difflib
import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from hil.text_file import is_undecoded, lines_of, read_text
from support.errors import InputError

_MAX_BYTES = 1 << 20
_MAX_SECONDS = 1 << 30
_KIND_NAMES = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    list: "a list",
    dict: "a table",
}
_T = TypeVar("_T")


@dataclass
class Table:
    """Hands out values by type. TOML's parser keeps no places, so a key's line is searched for."""

    path: Path
    lines: list[str]
    start: int
    values: dict[str, Any]
    asked: set[str] = field(default_factory=set)

    def line_of(self, key: str) -> int:
        mention = re.compile(rf"^[^#]*(?<![\w-]){re.escape(key)}\"?\s*[=\].]")
        for number in range(self.start, len(self.lines) + 1):
            if key in self.values and mention.match(self.lines[number - 1]):
                return number
        return self.start

    def fail(self, key: str, message: str) -> NoReturn:
        raise InputError(f"{self.path}:{self.line_of(key)}: {message}")

    def get(self, key: str, kind: type[_T], default: _T | None = None) -> _T:
        self.asked.add(key)
        value = self.values.get(key, default)
        if value is None:
            near = difflib.get_close_matches(key, [it.lower() for it in self.values], 1, 0.8)
            self.fail(
                key, f"{key} is missing" + "; is it misspelled, or not in lower case?" * bool(near)
            )
        if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
            self.fail(key, f"{key} must be {_KIND_NAMES[kind]}" + ", in quotes" * (kind is str))
        if "\0" in str(value):
            self.fail(key, f"{key} holds a zero byte")
        return value

    def matching(self, key: str, pattern: str, shape: str, default: str | None = None) -> str:
        text = self.get(key, str, default)
        if text != default and not re.fullmatch(pattern, text):
            self.fail(key, f"{key} must be {shape}")
        return text

    def seconds(self, key: str, default: float) -> float:
        self.asked.add(key)
        value = self.values.get(key, default)
        if type(value) not in (int, float) or not 0 < value < _MAX_SECONDS:
            self.fail(key, f"{key} must be a number above 0, and below {_MAX_SECONDS}")
        return float(value)

    def words(self, key: str, default: tuple[str, ...] | None = ()) -> tuple[str, ...]:
        if isinstance(self.values.get(key), str):
            self.fail(key, f'{key} must be a list of arguments, such as ["program", "argument"]')
        words = self.get(key, list, None if default is None else list(default))
        if not all(isinstance(it, str) and "\0" not in it for it in words) or (
            key in self.values and not words
        ):
            self.fail(key, f"{key} must be a list of one or more words in quotes")
        return tuple(words)

    def place(self, key: str, default: Path | None = None) -> Path:
        return self.path.absolute().parent / os.path.expanduser(
            self.get(key, str, None if default is None else str(default))
        )

    def table(self, key: str, default: dict[str, Any] | None = None) -> "Table":
        return Table(self.path, self.lines, self.line_of(key), self.get(key, dict, default))

    def tables(self, key: str) -> list["Table"]:
        if not isinstance(self.values.get(key, []), list):
            self.fail(key, f"write [[{key}]], with two pairs of brackets")
        head = re.compile(rf"\s*\[\[\s*{key}\s*\]\]")
        starts = [number for number, it in enumerate(self.lines, 1) if head.match(it)]
        tables, inline_start = [], self.line_of(key)
        for index, values in enumerate(self.get(key, list, [])):
            if not isinstance(values, dict):
                self.fail(key, f"each {key} must be a table")
            start = starts[index] if index < len(starts) else inline_start
            tables.append(Table(self.path, self.lines, start, values))
        return tables

    def finished(self, result: _T) -> _T:
        for key in (key for key in self.values if key not in self.asked):
            self.fail(key, f"unknown key {key!r}; here there are {', '.join(sorted(self.asked))}")
        return result


def _syntax_error(path: Path, lines: list[str], error: Exception) -> InputError:
    place = re.search(r"\(at line (\d+)", str(error))
    number = min(int(place[1]), len(lines)) if place else len(lines)
    line, advice = lines[number - 1], ""
    if is_undecoded(line):
        advice = "; this is not UTF-8, so save the file as UTF-8"
    elif re.search("[\u2018\u2019\u201c\u201d]", line):
        advice = "; TOML's quotes are straight ones"
    elif re.search(r"= *[0-9]+,[0-9]", line):
        advice = "; TOML's numbers have a decimal point, and no commas"
    return InputError(f"{path}:{number}: {error}{advice}")


def _check_decoded(top: Table) -> None:
    """Bytes that are not UTF-8 may stand only in comments."""
    if is_undecoded(json.dumps(top.values, ensure_ascii=False, default=str)):
        lines = [(number, line) for number, line in enumerate(top.lines, 1) if is_undecoded(line)]
        outside_comments = [it for it in lines if is_undecoded(it[1].partition("#")[0])]
        number = (outside_comments or lines)[0][0]
        raise InputError(f"{top.path}:{number}: this is not UTF-8; save the file as UTF-8")


def read_table(path: Path, known_format: int, if_missing: str = "") -> Table:
    lines = [line.rstrip("\r\n") for line in lines_of(read_text(path, _MAX_BYTES, if_missing))]
    try:
        top = Table(path, lines or [""], 1, tomllib.loads("\n".join(lines) + "\n"))
        _check_decoded(top)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(path, lines, error) from error
    if top.get("format", int) != known_format:
        top.fail("format", f"this Hedgehog reads format {known_format}")
    return top
