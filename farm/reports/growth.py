"""`--max-growth`."""

from dataclasses import dataclass, field

from farm.reports.changes import Changes, name_targets
from farm.reports.sizes import Sizes, TargetKey
from support.exit_status import ExitStatus


@dataclass
class GrowthCheck:
    limit: int
    problems: list[tuple[ExitStatus, str]] = field(default_factory=list)
    refused: set[TargetKey] = field(default_factory=set)
    """The firmware that grew too much, or that could not be checked."""


def check_growth(
    changes: Changes, firmware: Sizes, limit: int, held: set[TargetKey]
) -> GrowthCheck:
    """`held` has the targets that an earlier check refused."""
    check = GrowthCheck(limit)
    for change in changes.sizes:
        if change.growth > limit:
            message = f"{change.subject} grew by {change.growth} bytes, over --max-growth {limit}"
            check.problems.append((ExitStatus.FAILED, message))
            check.refused.add((change.board, change.config))

    unknown = changes.sizes_not_compared
    if changes.baseline.is_whole and len(unknown) < len(firmware):
        # A target that a whole run never heard of is new, and so has not grown.
        existed = held | {key[1:] for key in changes.baseline.cases}
        unknown = [target for target in unknown if target in existed]
    if unknown:
        names = name_targets([" ".join(target) for target in unknown])
        message = f"growth was not checked: the baseline has no sizes for {names}"
        check.problems.append((ExitStatus.UNTESTED, message))
        check.refused.update(unknown)
    if not firmware:
        check.problems.append((ExitStatus.UNTESTED, "growth was not checked: no sizes were taken"))
    return check
