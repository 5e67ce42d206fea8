"""Tells people about a nightly run that was red, or was missed."""

import time

from hil.link.board import RigError
from hil.rig.attached import Lab
from hil.rig.errors import UnavailableError
from hil.rig.history import open_history
from hil.rig.locks import clock_time
from hil.rig.model import Rig
from support.errors import ToolError
from support.terminal import say


def notify(rig: Rig, message: str) -> None:
    try:
        if rig.notify:
            Lab(rig, {}).commands().run(rig.notify, f"{message}\n".encode(errors="replace"))
    except (RigError, UnavailableError) as error:
        say(f"the notify command failed: {error}")


def check_last_night(rig: Rig) -> str:
    """Says when the last whole run finished. If that was too long ago, it notifies and raises."""
    with open_history(rig.history) as history:
        finished = history.last_night()
    last = "no whole run is on record"
    if finished:
        last = f"the last whole run finished at {clock_time(finished)}"
    if finished is None or time.time() - finished > rig.missed_after_hours * 3600:
        notify(rig, f"Hedgehog's nightly run was missed: {last}")
        raise ToolError(f"the nightly run was missed: {last}")
    return last
