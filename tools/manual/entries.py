"""What the manual says of each name, from where that name is declared and specified."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any

_HEADING = re.compile(r"^\(\S+ (\(([^\s()]+)[^()]*\)|[^\s()]+)", re.MULTILINE)
_CASE = re.compile(r"^\(def-(?:output-)?test (\S+).*\n(?: .*\n)*", re.MULTILINE)
_ROW = re.compile(r"^\| (`.*?) \| (.*) \|$", re.MULTILINE)
_CODE = re.compile(r"`(\(?([^\s()`]+)[^`]*)`")
_EXAMPLE = re.compile(r"`(\([^`]*\))` → (?:`([^`]+)`|(-?\d+))")
_MOST_CASES = 2


@dataclass
class Entry:
    name: str
    kind: str
    heading: str = ""
    texts: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    """The library's own tests of this name, which serve as examples."""
    since: str = ""
    targets: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The boards that have it, by configuration."""
    where: str = ""

    def describe(self, heading: str, text: str) -> None:
        self.heading = self.heading or heading
        if text and text not in self.texts:
            self.texts.append(text)


def _names(hhc: Path, description: Path, target: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # The checks exist only in test builds.
    yield from json.loads(
        subprocess.check_output([hhc, "--names", "-DDEBUG", "--target", description])
    )
    for key, kind in (("features", "name for #ifdef"), ("constants", "constant")):
        yield from ({"name": item["name"], "kind": kind, "available": True} for item in target[key])


def _add_comment(entry: Entry, lines: Sequence[str], number: int) -> None:
    """A comment documents the definitions on the lines directly below it."""
    above = dropwhile(lambda line: line.startswith("(def"), reversed(lines[: number - 1]))
    comment = [line[3:] for line in takewhile(lambda line: line.startswith(";; "), above)]
    heading = _HEADING.match(lines[number - 1])
    is_own = heading and entry.name in (heading[1], heading[2])
    entry.describe(heading[1] if heading and is_own else "", " ".join(reversed(comment)))


def _add_cases(entries: dict[str, Entry], source: str) -> None:
    for case in _CASE.finditer(source):
        owners = [name for name in entries if case[1].startswith(f"{name}-")]
        if owners and "$" not in case[0]:
            cases = entries[max(owners, key=len)].cases
            if len(cases) < _MOST_CASES:
                cases.append(case[0].strip())


def _add_tables(entries: dict[str, Entry], page: str) -> None:
    """A row of the specification documents the names in its first cell."""
    for calls, text in _ROW.findall(page):
        for heading, name in _CODE.findall(calls.replace("\\|", "|")):
            if name in entries:
                entries[name].describe(
                    heading, re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", text).replace("\\|", "|")
                )


def collect(
    hhc: Path, descriptions: Sequence[Path], library: Sequence[Path], pages: Sequence[Path]
) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    sources = {path.name: path.read_text().split("\n") for path in library}
    boards = defaultdict(list)
    for description in descriptions:
        target = json.loads(description.read_bytes())
        boards[target["config"]].append(target["board"]["name"])
        for declared in _names(hhc, description, target):
            entry = entries.setdefault(declared["name"], Entry(declared["name"], declared["kind"]))
            available_on = entry.targets[target["config"]]
            if declared["available"] and target["board"]["name"] not in available_on:
                available_on.append(target["board"]["name"])
            if declared.get("file", "").endswith(".hl"):
                _add_comment(entry, sources[Path(declared["file"]).name], declared["line"])
        for declared in (*target["builtins"], *target["features"], *target["constants"]):
            if declared["name"] in entries:
                text = declared["doc"]
                if "value" in declared and len(descriptions) == 1:
                    text = f"{declared['value']}. {text}"
                entries[declared["name"]].describe("", text)
    for path in library:
        _add_cases(entries, path.read_text())
    for path in pages:
        _add_tables(entries, path.read_text())
    for entry in entries.values():
        parts = []
        for config, available_on in entry.targets.items():
            if len(available_on) == len(boards[config]) > 1:
                parts.append(f"{config} on every board")
            elif available_on:
                parts.append(f"{config} on {', '.join(available_on)}")
        entry.where = "; ".join(parts)
    return {name: entry for name, entry in sorted(entries.items()) if entry.where}


def examples(entries: dict[str, Entry]) -> str:
    """Each `(CALL)` → RESULT of the manual, as a test."""
    texts = (text for entry in entries.values() for text in entry.texts)
    found = dict.fromkeys(example for text in texts for example in _EXAMPLE.findall(text))
    tests = []
    for index, (call, result, number) in enumerate(found):
        quote = "'" if result.startswith("(") else ""
        check = f"(fail-unless-equal {call} {quote}{result}{number})"
        tests.append(f"(def-test example-{index} {check})\n")
    return "".join(tests)
