"""The geometry of a small line chart. A template draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 230, 70


@dataclass(frozen=True)
class Plot:
    title: str
    values: Sequence[tuple[int, float]]
    """The number of each run, and its value."""

    @property
    def low(self) -> float:
        return min(value for _, value in self.values)

    @property
    def high(self) -> float:
        return max(value for _, value in self.values)

    @property
    def points(self) -> list[tuple[float, float, int, float]]:
        """x, y, run and value."""
        step = WIDTH / max(1, len(self.values) - 1)
        span = self.high - self.low
        return [
            (
                round(index * step, 1),
                round(HEIGHT * ((self.high - value) / span if span else 0.5), 1),
                run,
                value,
            )
            for index, (run, value) in enumerate(self.values)
        ]
