"""`./hh hil virtual` and `./hh hil campaign`."""

import time
from argparse import Namespace
from contextlib import suppress

from farm.progress import Counter
from farm.rigs import built_boards, virtual_machines, virtual_rig_file
from farm.workspace import Workspace
from qemu.virtual import campaign as campaigns
from support.exit_status import ExitStatus
from support.options import check_known
from support.terminal import say
from support.text import printable


def virtual(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    with suppress(KeyboardInterrupt), virtual_rig_file(workspace, arguments) as path:
        print(path, flush=True)
        say(f"that rig file works for {arguments.minutes:g} minutes, or until Ctrl-C")
        time.sleep(arguments.minutes * 60)
    return ExitStatus.ALL_WELL


def campaign(workspace: Workspace, arguments: Namespace) -> ExitStatus:
    check_known("virtual board", [arguments.board], virtual_machines(workspace))
    firmware, facts = built_boards(workspace)
    start = time.monotonic()
    tally = campaigns.campaign(
        workspace.build("//:bundle") / "bundle/bin/hhc",
        firmware[arguments.board],
        firmware["host"],
        facts,
        arguments.attempts,
        arguments.seed,
        Counter("campaign", "attempts"),
    )
    print(
        f"{tally.attempts} attempts on an emulated {arguments.board}, "
        f"in {time.monotonic() - start:.0f} s"
    )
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
    return ExitStatus.UNTESTED if tally.attempts < arguments.attempts else ExitStatus.ALL_WELL
