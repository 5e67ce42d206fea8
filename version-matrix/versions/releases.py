"""The releases in the ledger, with the means to build them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from support.cache import Cache
from support.git import Repository
from versions.builds import Builder
from versions.history import alterations
from versions.ledger import Release, released_boards
from versions.matrix.trials import REFERENCE_BOARD


def default_boards(chosen: Sequence[str] = ()) -> Sequence[str]:
    """The boards on which releases are run, unless the user has chosen others."""
    return chosen or ["host", "mps2-an385"]


@dataclass(frozen=True)
class PastReleases:
    ledger: list[Release]
    builder: Builder
    is_own_clone: bool
    """False in a project, which has only a copy of the history, and never edits the ledger."""

    @property
    def cache(self) -> Cache:
        return self.builder.cache

    @property
    def repository(self) -> Repository:
        return self.builder.repository

    def boards_for_fleet(self, of_units: Iterable[str], tested_on: Iterable[str]) -> set[str]:
        """The boards for which the releases must be built to answer for a fleet."""
        return {REFERENCE_BOARD, *of_units, *tested_on} & released_boards(self.ledger)

    def alterations(self) -> list[str]:
        """A message for each entry of the ledger that was edited or removed."""
        return alterations(self.repository) if self.ledger and self.is_own_clone else []
