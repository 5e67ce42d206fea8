"""Prints one entry of the reference manual."""

import difflib
import json
import textwrap
from pathlib import Path

from support.errors import InputError


def print_entry(reference: Path, name: str) -> None:
    """`reference` is the manual as JSON."""
    entries = json.loads(reference.read_bytes())
    if name not in entries:
        near = ", ".join(difflib.get_close_matches(name, entries))
        raise InputError(f"there is no {name!r}" + (f"; near it are {near}" if near else ""))
    entry = entries[name]
    texts = [*entry["texts"], f"A {entry['kind']} since {entry['since']}: {entry['where']}."]
    parts = [*(textwrap.fill(text, 96, break_on_hyphens=False) for text in texts), *entry["cases"]]
    print(entry["heading"] or entry["name"], textwrap.indent("\n\n".join(parts), "  "), sep="\n")
