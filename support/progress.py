"""What the terminal shows while the work goes on, and how long each stage took."""

import shutil
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from support.terminal import erase_bar

Progress = Callable[[int, int], None]
"""A callback that takes the number of finished items and the total."""

_BAR_WIDTH = 24
_SECONDS_BETWEEN_LINES = 15
_RATE_WINDOW_SECONDS = 90


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


class ProgressBar:
    """Counts finished work on standard error: as a bar in a terminal, else in a few lines."""

    def __init__(self, title: str, unit: str = "runs") -> None:
        self._title = title
        self._unit = unit
        self._counts: deque[tuple[float, int]] = deque()
        self._next_line = time.monotonic() + _SECONDS_BETWEEN_LINES

    def __call__(self, done: int, total: int) -> None:
        if self._counts and self._counts[-1][1] == done == total:
            return
        now = time.monotonic()
        self._counts.append((now, done))
        while now - self._counts[0][0] > _RATE_WINDOW_SECONDS:
            self._counts.popleft()
        text = f"{self._title}: {done} of {total} {self._unit}{self._time_left(total)}"
        if sys.stderr.isatty():
            erase_bar()
            if done < total:
                bar = ("#" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "-")
                width = shutil.get_terminal_size().columns - 1
                print(f"[{bar}] {text}"[:width], end="", file=sys.stderr, flush=True)
        elif done == total or now > self._next_line:
            self._next_line = now + _SECONDS_BETWEEN_LINES
            print(f"hh: {text}", file=sys.stderr, flush=True)

    def _time_left(self, total: int) -> str:
        (start, first), (now, done) = self._counts[0], self._counts[-1]
        if done in (first, total) or now - start < 2:
            return ""
        return f", about {_duration((total - done) * (now - start) / (done - first))} left"


@dataclass
class Stages:
    seconds: dict[str, float] = field(default_factory=dict)
    start: float = field(default_factory=time.monotonic)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.seconds[name] = self.seconds.get(name, 0) + time.monotonic() - start

    def __str__(self) -> str:
        times = [*self.seconds.items(), ("in all", time.monotonic() - self.start)]
        return ", ".join(
            f"{name} {_duration(seconds) if seconds >= 10 else f'{seconds:.1f} s'}"
            for name, seconds in times
        )
