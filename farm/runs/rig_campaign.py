"""Tests the rig's own code, by running cases on a virtual rig that has random faults."""

import time

from farm.bazel.workspace import Workspace
from farm.runs.lab import built_boards, virtual_machines
from qemu.virtual.campaign import campaign
from support.exit_status import ExitStatus
from support.options import check_known
from support.progress import ProgressBar
from support.text import printable


def run_campaign(workspace: Workspace, board: str, attempts: int, seed: int) -> ExitStatus:
    check_known("virtual board", [board], virtual_machines(workspace))
    firmware, facts = built_boards(workspace)
    hhc = workspace.build("//:bundle") / "bundle/bin/hhc"
    progress = ProgressBar("campaign", "attempts")
    start = time.monotonic()
    tally = campaign(hhc, firmware[board], firmware["host"], facts, attempts, seed, progress)
    print(f"{tally.attempts} attempts on an emulated {board}, in {time.monotonic() - start:.0f} s")
    for title, counts in (("faults", tally.faults), ("results", tally.statuses)):
        print(f"{title}: " + ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    for result in tally.false_passes + tally.false_failures:
        print(printable(f"WRONG {result.case}: {result.status}: {result.reason}"))
    print(
        f"{len(tally.false_passes)} false passes, "
        f"{len(tally.false_failures)} rig faults taken for failures, {tally.hangs} hangs"
    )
    if not tally.is_sound:
        return ExitStatus.FAILED
    return ExitStatus.UNTESTED if tally.attempts < attempts else ExitStatus.OK
