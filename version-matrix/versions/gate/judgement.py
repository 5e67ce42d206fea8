"""Whether a tree may ship under the version that it declares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from support.errors import InputError
from support.progress import Progress
from versions.builds import Builder
from versions.bundle import Bundle
from versions.gate.changes import (
    Change,
    LibraryForms,
    compiler_changes,
    instruction_changes,
    interpreter_changes,
    library_changes,
    rebuilt_sources,
    shared_targets,
)
from versions.gate.edits import edited_code
from versions.gate.meaning import meaning_changes
from versions.gate.shipped import BOOTSTRAP, BaseSources, shipped_changes
from versions.history import released_on_any_branch
from versions.ledger import Release
from versions.number import Step, Version

_SOURCE_FOLDERS = ["vm", "compiler", "platforms", "rules/impl", ".bazelrc"]


@dataclass(frozen=True)
class Judgement:
    declared: Version
    base: Version | None
    """The last release of the tree's line."""
    taken: Sequence[Version]
    changes: Sequence[Change] = ()
    edited: Sequence[str] = ()
    """The sources that differ from the base's. An edited header is named only here."""

    @property
    def smallest_allowed(self) -> Version:
        step = max((change.step for change in self.changes), default=Step.NONE)
        return self.base.stepped(step, self.taken) if self.base else self.declared

    @property
    def rejection_reason(self) -> str:
        if self.declared < self.smallest_allowed:
            return f"the smallest lawful version is {self.smallest_allowed}"
        if self.declared == self.base:
            return ""
        if self.declared in self.taken:
            return "that version was released from another line"
        is_new_interpreter = self.base is None or self.declared.numbers != self.base.numbers
        if is_new_interpreter and any(
            version.numbers == self.declared.numbers for version in self.taken
        ):
            return f"interpreter {self.declared.numbers} belongs to another line"
        before = max((version for version in self.taken if version < self.declared), default=None)
        if before != self.base:
            return f"that would follow {before}, whose commit is not in this history"
        return ""


@dataclass(frozen=True)
class Gate:
    ledger: Sequence[Release]
    builder: Builder
    boards: Sequence[str]
    """The boards on which a changed interpreter runs the last release's tests."""
    library_forms: LibraryForms
    progress: Progress

    def judge(self, new: Bundle, commit: str | None) -> Judgement:
        """`new` was built from `commit`, or with None from the working tree."""
        repository = self.builder.repository
        for release in self.ledger:
            repository.require(release.commit, f"release {release.version}")
        pins = released_on_any_branch(repository) | {
            release.version: release.commit for release in self.ledger
        }
        newest_first = sorted(pins, reverse=True)
        base = next(
            (
                version
                for version in newest_first
                if repository.is_ancestor(pins[version], commit or "HEAD")
            ),
            None,
        )
        judgement = Judgement(replace(new.version, unreleased=False), base, newest_first)
        if base is None:
            return judgement
        old = self.builder.bundle_at(pins[base], f"release {base}")
        sources = BaseSources(
            repository.file_at(pins[base], BOOTSTRAP),
            partial(edited_code, repository, pins[base], commit),
        )
        changes = self._changes(old, new, sources) + shipped_changes(old, new, sources)
        edited = repository.changed_files(pins[base], commit, _SOURCE_FOLDERS)
        return replace(judgement, changes=changes, edited=edited)

    def _changes(self, old: Bundle, new: Bundle, sources: BaseSources) -> list[Change]:
        targets = [target for target in shared_targets(old, new) if target.board in self.boards]
        if not targets:
            raise InputError(
                f"{old.version} and this tree have none of {', '.join(self.boards)} in common"
            )
        changes = instruction_changes(old, new)
        if all(change.step < Step.MINOR for change in changes):
            rebuilt = [target for target in targets if rebuilt_sources(old, new, target)]
            changes += meaning_changes(old, new, rebuilt, self.builder.cache, self.progress)
        changes += interpreter_changes(old, new)
        changes += compiler_changes(old, new, sources.edited_code)
        return changes + library_changes(old, new, self.library_forms)
