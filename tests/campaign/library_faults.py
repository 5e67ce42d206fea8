"""One-word mutations of the library. Python computes what each library call should return.

A mutation counts as a fault if a plain program under `hhi` then prints anything else. That oracle
uses no test checks, no link and none of the farm's code.
"""

import random
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tests.properties.mutate import Mutant, mutants_of

_FILES = ("avl", "binary", "dict", "integer", "list", "queue", "string")
_SECONDS = 1


def _literal(value):
    if isinstance(value, list):
        return f"(list {' '.join(map(_literal, value))})"
    return f'"{value}"' if isinstance(value, str) else str(value)


def _printed(value):
    if isinstance(value, list):
        return f"({' '.join(map(_printed, value))})" if value else "NIL"
    return _literal(value)


def probes(rng: random.Random) -> list[tuple[str, object]]:
    """Calls of the library, each with its value."""
    numbers = rng.sample(range(-99, 100), 12)
    words = ["".join(rng.choices("abcxyz", k=rng.randint(1, 5))) for _ in range(4)]
    text, count, word = ",".join(words), rng.randint(2, 5), rng.getrandbits(31)
    items = _literal(numbers)
    table = f"(accumulate (fn (d n) (dict-set d n (* n 2))) nil {items})"
    keys = "(avl-fold {} (fn (key value keys) (cons key keys)) nil)"
    queue = f"(accumulate queue-add (queue-make) {items})"
    return [
        (f"(sort {items} <)", sorted(numbers)),
        (f"(reverse {items})", numbers[::-1]),
        (f"(list (len {items}) (nth {items} {count}))", [len(numbers), numbers[count]]),
        (
            f"(append (nth-cdr {items} {count}) (head {items} {count}))",
            numbers[count:] + numbers[:count],
        ),
        (f"(rotate {items} {count})", numbers[count:] + numbers[:count]),
        (f"(map abs {items})", [abs(number) for number in numbers]),
        (f"(filter (fn (n) (> n 0)) {items})", [number for number in numbers if number > 0]),
        (f"(list (apply max {items}) (apply min {items}))", [max(numbers), min(numbers)]),
        (f'(strsplit "{text}" ",")', words),
        (f'(strjoin {_literal(words)} "--")', "--".join(words)),
        (f'(strip "  {text} ")', text),
        (f'(split-bytes "{text}")', list(text.encode())),
        (
            f'(split-string-into-chunks "{text}" {count})',
            [text[start : start + count] for start in range(0, len(text), count)],
        ),
        (f'(dehex "{text.encode().hex()}")', text),
        (f"(split-bytes (itob {word} 4))", list(word.to_bytes(4, "big"))),
        (f'(btoi "{text}" 3)', int.from_bytes(text[:3].encode(), "big")),
        (f'(lsb-btoi "{text}" 1 3)', int.from_bytes(text[1:4].encode(), "little")),
        (keys.format(table), sorted(numbers, reverse=True)),
        (
            keys.format(f"(accumulate dict-remove {table} {_literal(numbers[:count])})"),
            sorted(numbers[count:], reverse=True),
        ),
        (f"(list (dict-smallest-key {table}) (dict-largest-key {table}))", sorted(numbers)[::11]),
        (f"(car (queue-remove (cdr (queue-remove {queue}))))", numbers[1]),
        (f"(queue-length (cdr (queue-remove {queue})))", len(numbers) - 1),
    ]


def suite_source(calls) -> str:
    return "".join(
        f"(def-test call-{index} (fail-unless-equal {call} {_literal(value)}))\n"
        for index, (call, value) in enumerate(calls)
    )


def _is_right(calls, tools: Path, folder: Path) -> bool:
    (folder / "probe.hl").write_text("".join(f"(pr (list {call}))\n" for call, _ in calls))
    commands = [[tools / "hhc", "--library", "stdlib", "probe.hl"], [tools / "hhi", "probe.hlo"]]
    try:
        for command, seconds in zip(commands, (60, _SECONDS), strict=True):
            done = subprocess.run(
                command, cwd=folder, capture_output=True, timeout=seconds, check=True
            )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        return False
    return done.stdout == "".join(f"{_printed([value])}\n" for _, value in calls).encode()


def faults(rng: random.Random, calls, library: Path, tools: Path, folder: Path) -> Iterator[Mutant]:
    """Yields the mutants that give wrong results. The folder `tools` holds `hhc` and `hhi`."""
    shutil.copytree(library, folder / "stdlib")
    assert _is_right(calls, tools, folder), "Python disagrees with the library as it is"
    sources = {f"core/{name}.hl": (library / f"core/{name}.hl").read_text() for name in _FILES}
    mutants = [mutant for file, source in sources.items() for mutant in mutants_of(file, source)]
    rng.shuffle(mutants)
    for mutant in mutants:
        path, source = folder / "stdlib" / mutant.file, sources[mutant.file]
        path.write_text(mutant.applied(source))
        is_right = _is_right(calls, tools, folder)
        path.write_text(source)
        if not is_right:
            yield mutant
