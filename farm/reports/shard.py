"""Which share of a run a report is for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shard:
    index: int
    """Counts from 1. The first shard also runs the matrix and measures coverage."""
    count: int
    run: str
    """A digest of the sources and the chosen tests. All shards of one run have the same."""

    def __str__(self) -> str:
        return f"shard {self.index} of {self.count}"
