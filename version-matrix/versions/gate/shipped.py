"""What has changed in the bytes that existing boards ship. docs/versions.md has the rules."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from versions.bundle import Bundle, CompileError, Target
from versions.gate.changes import Change
from versions.gate.executable import Executable, demangled, read_executable, without_version
from versions.number import Step

BOOTSTRAP = Path("platforms/field/bootstrap.hl")
_MOST_NAMED = 3


@dataclass(frozen=True)
class BaseSources:
    """What git can tell of the older release, and its bundle cannot."""

    bootstrap: bytes
    edited_code: Callable[[Sequence[str]], list[str]]
    """The files under these paths that have changed since, in more than comments and layout."""


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _native_change(before: Executable, after: Executable) -> str:
    if before.has_same_native_code(after):
        return "" if before.flat == after.flat else "changed in its .bin file"
    # A symbol of another size moves others, which changes all that refer to those.
    if symbols := before.resized_symbols(after) or before.changed_symbols(after):
        return f"changed in {_listed(list(dict.fromkeys(demangled(symbols))))}"
    if before.layout != after.layout:
        return "changed its layout in memory"
    return "changed in its start-up code or constants"


@dataclass(frozen=True)
class _Comparison:
    old: Bundle
    new: Bundle
    base: BaseSources

    def findings(self) -> Iterator[tuple[str, Change]]:
        """Yields each change, with the name of the firmware that it is about."""
        for place in self.old.executables:
            name, files = Path(place).stem, (place, place.replace(".elf", ".bin"))
            if place not in self.new.executables:
                yield name, Change(Step.PATCH, "is no longer built")
            elif any(
                self.old.checksums.get(file) != self.new.checksums.get(file) for file in files
            ):
                yield from ((name, change) for change in self._changes(place))
        for board in sorted({target.board for target in self.old.firmware}):
            before, after = (bundle.field_firmware(board) for bundle in (self.old, self.new))
            if after.exists() and not before.exists():
                yield after.stem, Change(Step.PATCH, "is new on an existing board")

    def _changes(self, place: str) -> Iterator[Change]:
        before, after = (read_executable(bundle.folder / place) for bundle in (self.old, self.new))
        if before.image != after.image:
            yield self._bootstrap_change(Path(place).stem.removesuffix("-field"), after.image)
        # An image of another size moves the code around it. The blank firmware shows that code.
        is_moved = len(before.image) != len(after.image) and not before.resized_symbols(after)
        if not is_moved and (what := _native_change(before, after)):
            yield Change(Step.PATCH, what)

    def _bootstrap_change(self, board: str, image: bytes) -> Change:
        """Judges a changed bootstrap image.

        It needs only a letter step if the new compiler makes exactly this image from the old
        source.
        """
        with tempfile.TemporaryDirectory() as scratch:
            source, output = Path(scratch, BOOTSTRAP), Path(scratch, "bootstrap.hlo")
            source.parent.mkdir(parents=True)
            source.write_bytes(self.base.bootstrap)
            try:
                target = Target(board, "full")
                self.new.compile(["--rom", str(BOOTSTRAP)], target, output, Path(scratch))
                is_recompiled = without_version(output.read_bytes()) == image
            except CompileError:
                is_recompiled = False
        if is_recompiled:
            return Change(Step.LETTER, "has its bootstrap compiled to other byte code")
        return Change(Step.PATCH, f"has another bootstrap, from {BOOTSTRAP}")

    def unlinked_changes(self) -> list[Change]:
        """Bundles up to 3.1.3c have no blank firmware, so what it links is compared as text."""
        if self.old.has_blank_firmware:
            return []
        paths = ["platforms/application", "platforms/field/main.cc", "rules/impl/application.bzl"]
        files = self.base.edited_code(paths)
        return [Change(Step.PATCH, f"what firmware links changed in {file}") for file in files]


def shipped_changes(old: Bundle, new: Bundle, base: BaseSources) -> list[Change]:
    comparison = _Comparison(old, new, base)
    names = defaultdict(list)
    for name, change in comparison.findings():
        names[change].append(name)
    changes = [
        Change(change.step, f"firmware {_listed(names[change])} {change.what}") for change in names
    ]
    return changes + comparison.unlinked_changes()
