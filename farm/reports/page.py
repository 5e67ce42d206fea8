"""What the report's page needs to filter its results in the browser."""

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from farm.reports.scope import SuiteKey
from hil.run.results import Result
from support.text import printable

_MOST_REASON_CHARACTERS = 300


def filter_script() -> tuple[str, str]:
    """The script, and the hash by which the Content-Security-Policy allows it."""
    script = Path(__file__).with_name("filter.js").read_text(encoding="utf-8")
    return script, "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def results_data(results: Iterable[Result]) -> str:
    """JSON that is safe inside a script element. Each text is stored once, and used by index."""
    texts: dict[str, int] = defaultdict(lambda: len(texts))
    suites: dict[SuiteKey, list[int]] = defaultdict(list)
    for result in results:
        suites[result.suite, result.board, result.config] += (
            texts[result.case],
            texts[result.status],
            texts[result.reason[:_MOST_REASON_CHARACTERS]],
            round(result.seconds * 1000),
        )
    rows = [[*(texts[name] for name in key), cases] for key, cases in suites.items()]
    content = {"texts": list(map(printable, texts)), "suites": rows}
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")


def slowest_suites(results: Iterable[Result], count: int = 10) -> list[tuple[SuiteKey, float]]:
    seconds: dict[SuiteKey, float] = defaultdict(float)
    for result in results:
        seconds[result.suite, result.board, result.config] += result.seconds
    return sorted(seconds.items(), key=lambda suite: -suite[1])[:count]
