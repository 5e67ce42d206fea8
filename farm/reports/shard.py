"""Which share of a run a report is for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shard:
    index: int
    """From 1. The first also runs the matrix and measures coverage."""
    count: int
    run: str
    """The same in all shards of one run: a digest of the sources and of all that was chosen."""

    def __str__(self) -> str:
        return f"shard {self.index} of {self.count}"
