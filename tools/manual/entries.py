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
    """The library's own tests of it."""
    since: str = ""
    targets: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The boards that have it, by configuration."""
    where: str = ""

    def describe(self, heading: str, text: str) -> None:
        self.heading = self.heading or heading
        self.texts += [text] * bool(text and text not in self.texts)


def _names(hhc: Path, description: Path, target: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # The checks exist only in test builds.
    yield from json.loads(
        subprocess.check_output([hhc, "--names", "-DDEBUG", "--target", description])
    )
    for key, kind in (("features", "name for #ifdef"), ("constants", "constant")):
        yield from ({"name": it["name"], "kind": kind, "available": True} for it in target[key])


def _add_comment(entry: Entry, lines: Sequence[str], number: int) -> None:
    """A comment documents the definitions on the lines directly below it."""
    above = dropwhile(lambda it: it.startswith("(def"), reversed(lines[: number - 1]))
    comment = [it[3:] for it in takewhile(lambda it: it.startswith(";; "), above)]
    heading = _HEADING.match(lines[number - 1])
    is_own = heading and entry.name in (heading[1], heading[2])
    entry.describe(heading[1] if heading and is_own else "", " ".join(reversed(comment)))


def _add_cases(entries: dict[str, Entry], source: str) -> None:
    for case in _CASE.finditer(source):
        owners = [it for it in entries if case[1].startswith(f"{it}-")]
        if owners and "$" not in case[0]:
            cases = entries[max(owners, key=len)].cases
            cases += [case[0].strip()] * (len(cases) < _MOST_CASES)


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
    sources = {it.name: it.read_text().split("\n") for it in library}
    boards = defaultdict(list)
    for description in descriptions:
        target = json.loads(description.read_bytes())
        boards[target["config"]].append(target["board"]["name"])
        for it in _names(hhc, description, target):
            entry = entries.setdefault(it["name"], Entry(it["name"], it["kind"]))
            having = entry.targets[target["config"]]
            having += {target["board"]["name"]} - set(having) if it["available"] else []
            if it.get("file", "").endswith(".hl"):
                _add_comment(entry, sources[Path(it["file"]).name], it["line"])
        for it in (*target["builtins"], *target["features"], *target["constants"]):
            if it["name"] in entries:
                value = f"{it['value']}. " if "value" in it and len(descriptions) == 1 else ""
                entries[it["name"]].describe("", value + it["doc"])
    for path in library:
        _add_cases(entries, path.read_text())
    for path in pages:
        _add_tables(entries, path.read_text())
    for entry in entries.values():
        entry.where = "; ".join(
            f"{config} on "
            + ("every board" if len(having) == len(boards[config]) > 1 else ", ".join(having))
            for config, having in entry.targets.items()
            if having
        )
    return {name: entry for name, entry in sorted(entries.items()) if entry.where}


def examples(entries: dict[str, Entry]) -> str:
    """Each `(CALL)` → RESULT of the manual, as a test."""
    texts = (text for entry in entries.values() for text in entry.texts)
    found = dict.fromkeys(it for text in texts for it in _EXAMPLE.findall(text))
    return "".join(
        f"(def-test example-{i} (fail-unless-equal {call} {quote}{result}{number}))\n"
        for i, (call, result, number) in enumerate(found)
        for quote in ["'" * result.startswith("(")]
    )
