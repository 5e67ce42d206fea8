"""Runs a command so that its failure is a message and an exit status, with no traceback."""

from collections.abc import Callable

from support.children import interrupt_on_termination
from support.errors import ReportedError
from support.exit_status import ExitStatus
from support.terminal import say


def run_command(command: Callable[[], int]) -> int:
    interrupt_on_termination()
    try:
        return int(command())
    except ReportedError as error:
        say(str(error))
        return error.status
    except OSError as error:
        say(str(error))
        return ExitStatus.UNTESTED
    except KeyboardInterrupt:
        say("interrupted")
        return ExitStatus.UNTESTED
