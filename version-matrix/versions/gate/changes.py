"""What differs between two bundles, and the step that each difference demands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from versions.bundle import Bundle, Target
from versions.number import Step

LibraryForms = Callable[[Path], bytes]
"""The forms of a library file, less comments, layout and tests."""

_COMPILER = "compiler/"


@dataclass(frozen=True)
class Change:
    step: Step
    what: str


def shared_targets(old: Bundle, new: Bundle) -> list[Target]:
    """The targets that both bundles have.

    The others show nothing about changes to the interpreter.
    """
    return [target for target in new.firmware if target in old.firmware]


def _table(description: dict[str, Any]) -> dict[str, tuple[int | None, str]]:
    """The operand format of each instruction and builtin, and the number of each instruction.

    A compiler reads the builtins' numbers from the description, so those are free to change.
    """
    table: dict[str, tuple[int | None, str]] = {}
    for instruction in description["instructions"]:
        operands = " ".join(
            f"{operand['kind']}:{operand['bytes']}" for operand in instruction["operands"]
        )
        table[f"instruction {instruction['name']}"] = (instruction["number"], operands)
    for builtin in description["builtins"]:
        if builtin["number"] is not None:
            table[f"builtin {builtin['name']}"] = (None, builtin["parameters"])
    return table


def _table_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[Change]:
    before, after = _table(old), _table(new)
    for name in before:
        if name not in after:
            yield Change(Step.MINOR, f"{name} was removed")
    for name, (number, operands) in after.items():
        if name not in before:
            yield Change(Step.PATCH, f"{name} was added")
            continue
        old_number, old_operands = before[name]
        if operands != old_operands:
            yield Change(
                Step.MINOR, f"{name} changed its operands from ({old_operands}) to ({operands})"
            )
        if number != old_number:
            yield Change(Step.MINOR, f"{name} was renumbered from {old_number} to {number}")


def instruction_changes(old: Bundle, new: Bundle) -> list[Change]:
    targets = shared_targets(old, new)
    configs: dict[Change, set[str]] = {}
    for target in targets:
        for change in _table_changes(old.description(target), new.description(target)):
            configs.setdefault(change, set()).add(target.config)
    every = {target.config for target in targets}
    changes = []
    for change, where in configs.items():
        if where == every:
            changes.append(change)
        else:
            changes.append(Change(change.step, f"{change.what} in {', '.join(sorted(where))}"))
    return changes


def _differing(old: dict[str, str], new: dict[str, str]) -> set[str]:
    return {source for source in old | new if old.get(source) != new.get(source)}


def rebuilt_sources(old: Bundle, new: Bundle, target: Target) -> set[str]:
    """The sources of the target's interpreter whose object files differ."""
    return _differing(
        old.description(target)["interpreter"], new.description(target)["interpreter"]
    )


def interpreter_changes(old: Bundle, new: Bundle) -> list[Change]:
    sources = {
        source
        for target in shared_targets(old, new)
        for source in rebuilt_sources(old, new, target)
    }
    return [
        Change(Step.PATCH, f"the interpreter changed in {source}") for source in sorted(sources)
    ]


def compiler_changes(
    old: Bundle, new: Bundle, edited_code: Callable[[Sequence[str]], list[str]]
) -> list[Change]:
    """The compiler has changed if its object files differ.

    Each object file is made of many sources, so git's list of edits says which sources to name.
    """
    objects = _differing(old.compiler_objects, new.compiler_objects)
    if not objects:
        return []
    edited = {file for file in edited_code([_COMPILER]) if file.endswith((".cc", ".h"))}
    sources = edited | {file for file in objects if not edited or not file.startswith(_COMPILER)}
    return [Change(Step.LETTER, f"the compiler changed in {source}") for source in sorted(sources)]


def library_changes(old: Bundle, new: Bundle, forms: LibraryForms) -> list[Change]:
    def differs(name: str) -> bool:
        if name not in old.library or name not in new.library:
            return True
        before, after = (bundle.folder / "sources" / name for bundle in (old, new))
        return before.read_bytes() != after.read_bytes() and forms(before) != forms(after)

    names = list(filter(differs, sorted({*old.library, *new.library})))
    if not names and old.library != new.library:
        names = ["the order of its files"]
    return [Change(Step.LETTER, f"the library changed in {name}") for name in names]
