"""What the pages of the farm's reports share."""

from collections.abc import Iterable
from pathlib import Path

from hil.run.results import Result

TEMPLATES = Path(__file__).parent / "templates"


def hardware_statement(results: Iterable[Result]) -> str:
    units = sorted({result.unit for result in results if result.unit and not result.emulated})
    return (
        f"Physical units that took part: {', '.join(units)}."
        if units
        else "No physical board took part."
    )
