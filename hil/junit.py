"""Results as JUnit XML."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from hil.results import Result, Status
from hil.text import printable

_ELEMENTS = {
    Status.FAILED: "failure",
    Status.FLAKY: "failure",
    Status.RIG_ERROR: "error",
    Status.SKIPPED: "skipped",
}


def _totals(results: list[Result]) -> dict[str, str]:
    counts = Counter(_ELEMENTS.get(result.status) for result in results)
    return {
        "tests": str(len(results)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "skipped": str(counts["skipped"]),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def _story(result: Result) -> str:
    """Some viewers show only an element's text, and not its message."""
    place = f"{result.file}:{result.line}: " if result.file else ""
    return "\n  at ".join([place + result.reason, *result.backtrace])


def write_junit(results: Iterable[Result], path: Path) -> None:
    results = list(results)
    suites: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        suites[printable(f"{result.suite}.{result.board}.{result.config}")].append(result)

    root = ElementTree.Element("testsuites", _totals(results))
    for name, members in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", {"name": name} | _totals(members))
        for result in members:
            attributes = {"classname": name, "name": printable(result.case)}
            if result.file:
                attributes["file"] = printable(result.file)
            case = ElementTree.SubElement(
                suite, "testcase", attributes, time=f"{result.seconds:.3f}"
            )
            if result.status in _ELEMENTS:
                detail = ElementTree.SubElement(
                    case,
                    _ELEMENTS[result.status],
                    message=printable(result.reason),
                    type=result.status.value,
                )
                detail.text = printable(_story(result))
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
