"""Errors that are shown to the user as a message, each with its exit status."""

from support.exit_status import ExitStatus


class ReportedError(Exception):
    status = ExitStatus.FAILED


class InputError(ReportedError):
    """The command line, or a file that the user keeps, is wrong."""

    status = ExitStatus.WRONG_INPUT


class ToolError(ReportedError):
    """A tool failed, so something went untested."""

    status = ExitStatus.UNTESTED
