"""Answers for a whole fleet: a compiler for each group of units, and an application's image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from support.errors import InputError, ReportedError
from support.progress import ProgressBar
from versions.fleet.application import Application
from versions.fleet.compilers import Answer, CompilerSelector
from versions.fleet.fleet_file import Group
from versions.fleet.trial_start import Starter, start_on_test_firmware
from versions.releases import PastReleases


@dataclass(frozen=True)
class Sources:
    """An application as the user gave it."""

    files: Sequence[str]
    defines: Sequence[str] = ()
    scenario: str = ""
    """The scenario as Lisp source. It simulates the devices when the application is started."""

    @classmethod
    def checked(cls, files: Sequence[str], defines: Sequence[str], scenario: str) -> Self:
        for file in files:
            if not Path(file).is_file():
                raise InputError(f"there is no file {file}")
        return cls(files, defines, scenario)


def answer_for_fleet(
    releases: PastReleases,
    groups: Mapping[Group, list[str]],
    boards: Sequence[str],
    sources: Sources,
    images: Path,
    start: Starter = start_on_test_firmware,
) -> list[Answer]:
    """Tests the compilers on `boards`. Images that may be shipped go into the folder `images`."""
    if altered := releases.alterations():
        raise ReportedError("\n".join(altered))
    built_for = releases.boards_for_fleet((group.target.board for group in groups), boards)
    selector = CompilerSelector(
        releases.ledger, releases.builder, boards, built_for, ProgressBar("matrix")
    )
    answers = [selector.answer(group, serials) for group, serials in groups.items()]
    if sources.files:
        application = Application(
            sources.files,
            sources.defines,
            lambda: releases.builder.bundle_of(releases.ledger[-1], built_for),
            sources.scenario,
            start,
        )
        application.ship(answers, images, releases.cache, ProgressBar("application"))
    return answers
